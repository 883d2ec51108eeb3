#include "sql/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "table/catalog.h"
#include "table/text_cursor.h"

namespace sluice::sql {
namespace {

bool is_too_large(Extent extent) {
  return extent.nodes > kMostNodes || extent.levels > kMostLevels;
}

// Stops at the limit, since shared subtrees can make the whole walk exponentially long.
void add_extent(const Expr& expr, std::span<const Extent> inputs, size_t depth, Extent& total) {
  const Extent own =
      expr.op == Op::Input && expr.index < inputs.size() ? inputs[expr.index] : Extent{};
  total.nodes += own.nodes;
  total.levels = std::max(total.levels, depth + own.levels);
  for (const ExprPtr& arg : expr.args) {
    if (is_too_large(total)) return;
    add_extent(*arg, inputs, depth + 1, total);
  }
}

}  // namespace

void Scope::check_qualifier(const syntax::Node& node) const {
  if (node.qualifier.empty() || equal_ignoring_case(node.qualifier, table_)) return;
  const std::string hint = suggest(node.qualifier, std::array<std::string_view, 1>{table_});
  throw UnknownName(node, fmt::format("unknown table \"{}\"{}", node.qualifier, hint));
}

std::optional<size_t> Scope::find(const syntax::Node& column) const {
  check_qualifier(column);
  for (size_t index = 0; index < fields_.size(); ++index) {
    if (equal_ignoring_case(fields_[index].name, column.text)) return index;
  }
  return std::nullopt;
}

bool Scope::offers(const syntax::Node& node) const {
  if (!node.qualifier.empty() && !equal_ignoring_case(node.qualifier, table_)) return false;
  return node.kind == syntax::Kind::Star || find(node);
}

void Scope::fail_unknown(const syntax::Node& column, std::vector<std::string_view> aliases) const {
  const std::string folded = fold_name(column.text);
  if (folded == "current_date" || folded == "current_timestamp" || folded == "rowid") {
    refuse_at(column.offset, folded);
  }
  for (const Field& field : fields_) aliases.push_back(field.name);
  throw UnknownName(
      column, fmt::format("unknown column \"{}\"{}", column.text, suggest(column.text, aliases)));
}

Extent Scope::check_extent(const Expr& expr, size_t offset) const {
  Extent extent{0, 0};
  add_extent(expr, extents_, 0, extent);
  if (is_too_large(extent)) {
    fail_at(ErrorKind::Unsupported, offset,
            "an expression of more than {} terms or {} levels, with its aliases and subqueries "
            "written out, is not supported",
            kMostNodes, kMostLevels);
  }
  return extent;
}

void require_readable(const Field& field, size_t offset) {
  if (field.unsupported.empty()) return;
  fail_at(ErrorKind::Unsupported, offset, "column \"{}\" has the type {}, which is not supported",
          field.name, field.unsupported);
}

void rename_columns(Schema& schema, std::span<const syntax::Name> names) {
  if (names.size() > schema.size()) {
    fail_at(ErrorKind::Binding, names[schema.size()].offset, "{} names were given for {} columns",
            names.size(), schema.size());
  }
  std::map<std::string, size_t> repeats;
  for (size_t index = 0; index < schema.size(); ++index) {
    std::string& name = schema[index].name;
    if (index < names.size()) name = names[index].text;
    const std::string wanted = name;
    while (!repeats.emplace(fold_name(name), 0).second) {
      name = wanted + '_' + std::to_string(++repeats[fold_name(wanted)]);
    }
  }
}

}  // namespace sluice::sql
