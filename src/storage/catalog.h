#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/table.h"

namespace sluice {

// Names match without regard to ASCII case, as they do in DuckDB.
[[nodiscard]] std::string fold_name(std::string_view name);

// A query with a name. It stays text, so that each use sees the tables and files as they are then.
struct View {
  std::string query;
  std::vector<std::string> aliases;  // For its first columns.
  Schema first_schema;               // As it was when the view was created.
};

// Tables and views, which share one set of names. One in a schema is named "schema.table".
class Catalog {
 public:
  // Null when there is no such table.
  [[nodiscard]] TablePtr find(std::string_view name) const;
  [[nodiscard]] const View* find_view(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  void put(const std::string& name, TablePtr table);
  // Of a table that exists, whose name keeps its spelling.
  void replace(std::string_view name, TablePtr table);
  void put_view(const std::string& name, View view);
  void erase(std::string_view name);

  // None of these counts `main`.
  [[nodiscard]] bool has_schema(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> schemas() const;
  [[nodiscard]] std::vector<std::string> names_in(std::string_view schema) const;
  // The length of a name's schema with its dot, or 0 if it is in none.
  [[nodiscard]] size_t schema_length(std::string_view name) const;
  // As it was spelled when it was created.
  [[nodiscard]] std::string schema_of(std::string_view name) const;
  void put_schema(const std::string& name);
  // With all that it holds.
  void erase_schema(std::string_view name);

  // The names that CREATE TYPE gave. A column keeps its type when the name goes.
  [[nodiscard]] std::optional<Type> find_type(std::string_view name) const;
  [[nodiscard]] const std::map<std::string, Type>& types() const { return types_; }
  // Without a type, the name goes.
  void name_type(std::string_view name, std::optional<Type> type);

 private:
  struct Entry {
    std::string name;
    TablePtr table;
    std::optional<View> view;
  };
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::string> schemas_;
  std::map<std::string, Type> types_;
};

}  // namespace sluice
