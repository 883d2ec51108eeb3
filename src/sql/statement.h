// What the binder makes of a statement: every name resolved and every expression typed.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "io/arrow/codec.h"
#include "io/write/file_format.h"
#include "logical/plan.h"
#include "sluice/sluice.h"
#include "storage/catalog.h"

namespace sluice::sql {

struct Select {
  logical::Plan query;
};

struct Explain {
  logical::Plan query;
  bool analyze = false;
};

// The columns of a table or query.
struct Describe {
  TablePtr rows;
};

struct Summarize {
  logical::Plan query;
};

// The binder has made column names distinct.
struct CopyTo {
  logical::Plan query;
  std::string path;
  io::OutputFormat format;
  std::vector<size_t> partition_by;  // With these columns, the path is a folder.
  std::string file_name;             // Of each partition's file.
  bool may_overwrite = false;
};

// EXPORT DATABASE or IMPORT DATABASE.
struct TransferDatabase {
  std::string folder;
  bool exports = false;
  io::Codec codec = io::Codec::Snappy;
};

// Of tables and views, sorted.
struct ShowTables {
  std::vector<std::string> names;
};

// The binder has checked that the name is free or may be replaced, and made column names distinct.
struct CreateTable {
  std::string name;
  logical::Plan query;
};

// The query gives the table's columns, in their order and types.
struct Insert {
  std::string name;
  logical::Plan query;
};

// UPDATE, DELETE or ALTER TABLE: a new table that is made of an old one.
struct Change {
  std::string name;
  std::string new_name;  // If it has another.
  TablePtr table;
  Schema schema;
  // Each new column's place in the old table. Every row has a value for one that is past the end.
  std::vector<size_t> sources;
  // A row for each that changes: its new values, and then its number in the table. There may be
  // repeats. With no values, those rows go.
  std::optional<logical::Plan> query;
  std::vector<size_t> targets;  // The values' places in `schema`.
  bool gives_count = false;
};

// The binder has checked that the name is free or may be replaced, and that the query binds.
struct CreateView {
  std::string name;
  View view;
};

// The binder has checked that the table or view exists.
struct Drop {
  std::string name;
};

// The binder has checked that it may be created, or dropped with all that it holds.
struct ChangeSchema {
  std::string name;
  bool creates = false;
};

// CREATE TYPE, or without a type DROP TYPE.
struct NameType {
  std::string name;
  std::optional<Type> type;
};

struct SetTimeZone {
  std::string name;  // Empty for UTC.
};

// SET disabled_optimizers.
struct DisableRules {
  std::string names;  // With commas between them.
};

// CREATE ... IF NOT EXISTS of a name that exists, or DROP ... IF EXISTS of one that does not.
struct Nothing {};

using Statement = std::variant<Select, Explain, Describe, Summarize, CopyTo, ShowTables,
                               CreateTable, Insert, Change, CreateView, Drop, ChangeSchema,
                               NameType, SetTimeZone, TransferDatabase, DisableRules, Nothing>;

}  // namespace sluice::sql
