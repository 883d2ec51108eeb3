// The two scripts of an exported database, as DuckDB writes them. They are read as a description,
// and never run, so a folder from elsewhere can do nothing but define types, tables and views.
#pragma once

#include <string>
#include <vector>

#include "storage/catalog.h"

namespace sluice::sql {

struct ExportedTable {
  std::string name;
  Schema columns;
  std::vector<std::string> formulas;  // For each column. Empty unless it is generated.
  std::string file;                   // Empty if load.sql gives it no rows.
};

struct ExportedView {
  std::string name;
  View view;
};

// Names are the catalogue's.
struct ExportedDatabase {
  std::vector<std::string> schemas;
  Catalog named_types;  // Of a script that was read. It holds nothing else.
  std::vector<ExportedTable> tables;
  std::vector<ExportedView> views;
  std::vector<std::string> left_out;  // Constraints and the like, as the script has them.
};

// A table's `file` is then only the last part of its path.
[[nodiscard]] ExportedDatabase read_scripts(const std::string& schema, const std::string& load);

// The catalogue has the database's schemas and types.
[[nodiscard]] std::string schema_script(const ExportedDatabase& database, const Catalog& catalog);
[[nodiscard]] std::string load_script(const ExportedDatabase& database, const Catalog& catalog);
[[nodiscard]] std::string create_view_text(const ExportedView& view, const Catalog& catalog);

}  // namespace sluice::sql
