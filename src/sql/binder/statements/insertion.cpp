#include "sql/binder/statements/insertion.h"

#include <algorithm>

#include "sql/binder/calls/type_rules.h"
#include "sql/diagnostics.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

[[noreturn]] void fail_unknown(std::string_view what, std::string_view name,
                               std::span<const std::string> names) {
  const std::vector<std::string_view> known(names.begin(), names.end());
  fail(ErrorKind::Binding, "unknown {} \"{}\"{}", what, name, suggest(name, known));
}

}  // namespace

TablePtr table_to_extend(std::string_view name, const Catalog& catalog) {
  if (catalog.find_view(name) != nullptr)
    fail(ErrorKind::Binding, "\"{}\" is a view, and only a table takes rows", name);
  TablePtr table = catalog.find(name);
  if (!table) fail_unknown("table", name, catalog.names());
  for (const Field& field : table->schema()) {
    if (field.unsupported.empty()) continue;
    fail(ErrorKind::Unsupported,
         "adding rows is not supported, since column \"{}\" has the type {}; make the table "
         "without it",
         field.name, field.unsupported);
  }
  return table;
}

size_t place_of_column(std::string_view name, const Schema& table, std::span<const size_t> taken) {
  const auto found = std::ranges::find_if(
      table, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
  if (found == table.end()) {
    std::vector<std::string> names;
    for (const Field& field : table) names.push_back(field.name);
    fail_unknown("column", name, names);
  }
  const auto place = static_cast<size_t>(found - table.begin());
  if (std::ranges::count(taken, place) != 0)
    fail(ErrorKind::Binding, "the column \"{}\" is named twice", name);
  return place;
}

ExprPtr cast_for_column(const Field& column, const ExprPtr& value) {
  if (value->type.id == TypeId::Null || is_null_constant(value)) return null_of(column.type);
  if (column.type.id == TypeId::Null) {
    fail(ErrorKind::Binding, "\"{}\" has held only NULLs and so has no type; CAST it to one first",
         column.name);
  }
  return cast_to(column.type, value);
}

}  // namespace sluice::sql
