#include "sql/binder/scope.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "storage/catalog.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

// Stops at the limit, since shared subtrees can make the whole walk exponentially long.
bool is_too_large(const Expr& expr, size_t depth, size_t& nodes) {
  ++nodes;
  if (nodes > kMostNodes || depth > kMostLevels) return true;
  return std::ranges::any_of(
      expr.args, [&](const ExprPtr& arg) { return is_too_large(*arg, depth + 1, nodes); });
}

bool is_reached_by(const syntax::Node& node, std::string_view source) {
  return node.qualifier.empty() || names_source(node.qualifier, source);
}

}  // namespace

bool names_source(std::string_view qualifier, std::string_view source) {
  if (equal_ignoring_case(qualifier, source)) return true;
  const size_t dot = qualifier.find('.');
  if (dot == std::string_view::npos)
    return equal_ignoring_case(qualifier, source.substr(source.find('.') + 1));
  // The database's name stands for its first schema.
  return WordList{"main memory"}.contains(fold_name(qualifier.substr(0, dot))) &&
         equal_ignoring_case(qualifier.substr(dot + 1), source);
}

std::optional<size_t> Scope::Source::place_of(std::string_view column) const {
  constexpr size_t kFew = 64;
  if (fields->size() <= kFew || ++searches <= kFew) {
    const auto found = std::ranges::find_if(
        *fields, [&](const Field& field) { return equal_ignoring_case(field.name, column); });
    return found == fields->end() ? std::nullopt : std::optional<size_t>(found - fields->begin());
  }
  for (size_t place = places.empty() ? 0 : fields->size(); place < fields->size(); ++place)
    places.emplace(fold_name((*fields)[place].name), place);
  const auto found = places.find(fold_name(column));
  return found == places.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Scope::Entry> Scope::Source::entry(size_t place, bool is_bare) const {
  const auto other = is_bare ? redirected.find(place) : redirected.end();
  if (other == redirected.end()) return Entry{&(*fields)[place], first + place, name};
  if (!other->second.field) return std::nullopt;
  return Entry{other->second.field.get(), other->second.id};
}

Scope::Scope(std::string name, std::shared_ptr<const Schema> fields, logical::ColumnId first) {
  sources_.push_back({std::move(name), std::move(fields), first});
}

void Scope::append(Scope other) { std::ranges::move(other.sources_, std::back_inserter(sources_)); }

bool Scope::owns(logical::ColumnId id) const {
  return std::ranges::any_of(sources_, [id](const Source& source) {
    return id - source.first < source.fields->size() ||
           std::ranges::any_of(
               source.redirected,
               [id](const auto& each) { return each.second.field && each.second.id == id; });
  });
}

void Scope::redirect(const syntax::Node& column, const Redirected& target) {
  for (Source& source : sources_) {
    const std::optional<size_t> place = source.place_of(column.text);
    if (place && source.entry(*place, true)) source.redirected[*place] = target;
  }
}

void Scope::hide(const syntax::Node& column) { redirect(column, Redirected{}); }

void Scope::redirect(const syntax::Node& column, Field field, logical::ColumnId id) {
  redirect(column, {std::make_shared<Field>(std::move(field)), id});
}

bool Scope::has_source(std::string_view name) const {
  return std::ranges::any_of(sources_,
                             [&](const Source& source) { return names_source(name, source.name); });
}

void Scope::require_qualifier(const syntax::Node& node) const {
  if (node.qualifier.empty() || has_source(node.qualifier)) return;
  std::vector<std::string_view> names;
  names.reserve(sources_.size());
  for (const Source& source : sources_) names.push_back(source.name);
  fail_at(ErrorKind::Binding, node.offset, "unknown table \"{}\"{}", node.qualifier,
          suggest(node.qualifier, names));
}

std::optional<Scope::Entry> Scope::find(const syntax::Node& column) const {
  std::optional<Entry> found;
  const Source* owner = nullptr;
  for (const Source& source : sources_) {
    const auto place =
        is_reached_by(column, source.name) ? source.place_of(column.text) : std::nullopt;
    const auto entry = place ? source.entry(*place, column.qualifier.empty()) : std::nullopt;
    if (!entry) continue;
    if (owner != nullptr) {
      fail_at(ErrorKind::Binding, column.offset, R"(column "{}" is in both "{}" and "{}"; {})",
              column.text, owner->name, source.name,
              equal_ignoring_case(owner->name, source.name) ? "give one of them an alias"
                                                            : "put a table's name before it");
    }
    found = entry;
    owner = &source;
  }
  return found;
}

std::vector<Scope::Entry> Scope::columns_of(const syntax::Node& star) const {
  require_qualifier(star);
  std::vector<Entry> columns;
  for (const syntax::Node& excluded : star.args) {
    const auto has_it = [&](const Source& source) {
      return is_reached_by(excluded, source.name) && source.place_of(excluded.text).has_value();
    };
    if (std::ranges::none_of(sources_, has_it)) fail_unknown(excluded);
  }
  for (const Source& source : sources_) {
    if (!is_reached_by(star, source.name)) continue;
    std::vector<bool> is_excluded(source.fields->size());
    for (const syntax::Node& excluded : star.args) {
      const std::optional<size_t> place = source.place_of(excluded.text);
      if (place && excluded.kind == syntax::Kind::Column && is_reached_by(excluded, source.name))
        is_excluded[*place] = true;
    }
    for (size_t place = 0; place < source.fields->size(); ++place) {
      const auto entry = source.entry(place, star.qualifier.empty());
      if (entry && !is_excluded[place]) columns.push_back(*entry);
    }
  }
  return columns;
}

std::vector<Type> Scope::types_named(std::string_view name) const {
  std::vector<Type> types;
  for (const Source& source : sources_) {
    if (const auto place = source.place_of(name)) types.push_back((*source.fields)[*place].type);
  }
  return types;
}

void Scope::fail_unknown(const syntax::Node& column, std::vector<std::string_view> aliases) const {
  require_qualifier(column);
  const std::string folded = fold_name(column.text);
  if (folded == "current_time" || folded == "rowid") refuse_at(column.offset, folded);
  for (const Source& source : sources_) {
    for (const Field& field : *source.fields) aliases.push_back(field.name);
  }
  fail_at(ErrorKind::Binding, column.offset, "unknown column \"{}\"{}", column.text,
          suggest(column.text, aliases));
}

void check_extent(const Expr& expr, size_t offset) {
  size_t nodes = 0;
  if (!is_too_large(expr, 1, nodes)) return;
  fail_at(ErrorKind::Unsupported, offset,
          "an expression of more than {} terms or {} levels, with its aliases written out, is not "
          "supported",
          kMostNodes, kMostLevels);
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
