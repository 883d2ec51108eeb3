#include "sql/binder/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "storage/catalog.h"
#include "types/text_cursor.h"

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

bool Scope::knows_qualifier(const syntax::Node& node) const {
  return node.qualifier.empty() || std::ranges::any_of(sources_, [&](const Source& source) {
           return equal_ignoring_case(node.qualifier, source.name);
         });
}

template <typename Visit>
void Scope::for_reachable(const syntax::Node& node, Visit visit) const {
  if (!knows_qualifier(node)) {
    std::vector<std::string_view> names;
    names.reserve(sources_.size());
    for (const Source& source : sources_) names.push_back(source.name);
    throw UnknownName(node, fmt::format("unknown table \"{}\"{}", node.qualifier,
                                        suggest(node.qualifier, names)));
  }
  const bool is_bare = node.qualifier.empty();
  for (const Source& source : sources_) {
    if (!is_bare && !equal_ignoring_case(node.qualifier, source.name)) continue;
    for (size_t column = source.first; column < source.end; ++column) {
      if (!is_bare || std::ranges::count(source.shared, column) == 0) visit(source, column);
    }
  }
}

std::optional<size_t> Scope::find(const syntax::Node& column) const {
  std::optional<size_t> found;
  const Source* owner = nullptr;
  for_reachable(column, [&](const Source& source, size_t index) {
    if (owner == &source || !equal_ignoring_case(fields_[index].name, column.text)) return;
    if (owner != nullptr) {
      fail_at(ErrorKind::Binding, column.offset, R"(column "{}" is in both "{}" and "{}"; {})",
              column.text, owner->name, source.name,
              equal_ignoring_case(owner->name, source.name) ? "give one of them an alias"
                                                            : "put a table's name before it");
    }
    found = index;
    owner = &source;
  });
  return found;
}

std::vector<size_t> Scope::columns_of(const syntax::Node& star) const {
  std::vector<size_t> columns;
  for_reachable(star, [&](const Source&, size_t column) { columns.push_back(column); });
  for (const syntax::Node& excluded : star.args) {
    const auto is_named = [&](const Field& field) {
      return equal_ignoring_case(field.name, excluded.text);
    };
    if (std::ranges::none_of(fields_, is_named)) fail_unknown(excluded);
    std::erase_if(columns, [&](size_t column) { return is_named(fields_[column]); });
  }
  return columns;
}

bool Scope::offers(const syntax::Node& node) const {
  return knows_qualifier(node) && (node.kind == syntax::Kind::Star || find(node));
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
  fail_at(field.origin ? ErrorKind::File : ErrorKind::Unsupported, offset, "{}",
          explain_unsupported(field));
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
