#include "storage/catalog.h"

#include "types/text_cursor.h"

namespace sluice {

std::string fold_name(std::string_view name) {
  std::string folded(name);
  for (char& letter : folded) letter = to_lower(letter);
  return folded;
}

TablePtr Catalog::find(std::string_view name) const {
  const auto found = entries_.find(fold_name(name));
  return found == entries_.end() ? nullptr : found->second.table;
}

const View* Catalog::find_view(std::string_view name) const {
  const auto found = entries_.find(fold_name(name));
  return found == entries_.end() || !found->second.view ? nullptr : &*found->second.view;
}

std::vector<std::string> Catalog::names() const {
  std::vector<std::string> names;
  names.reserve(entries_.size());
  for (const auto& [folded, entry] : entries_) names.push_back(entry.name);
  return names;
}

void Catalog::put(const std::string& name, TablePtr table) {
  entries_.insert_or_assign(fold_name(name), Entry{name, std::move(table)});
}

void Catalog::replace(std::string_view name, TablePtr table) {
  entries_.at(fold_name(name)).table = std::move(table);
}

void Catalog::put_view(const std::string& name, View view) {
  entries_.insert_or_assign(fold_name(name), Entry{name, nullptr, std::move(view)});
}

void Catalog::erase(std::string_view name) { entries_.erase(fold_name(name)); }

bool Catalog::has_schema(std::string_view name) const { return schemas_.contains(fold_name(name)); }

std::vector<std::string> Catalog::schemas() const {
  std::vector<std::string> names;
  names.reserve(schemas_.size());
  for (const auto& [folded, name] : schemas_) names.push_back(name);
  return names;
}

std::vector<std::string> Catalog::names_in(std::string_view schema) const {
  const std::string start = fold_name(schema) + '.';
  std::vector<std::string> names;
  for (auto entry = entries_.lower_bound(start);
       entry != entries_.end() && entry->first.starts_with(start); ++entry)
    names.push_back(entry->second.name);
  return names;
}

size_t Catalog::schema_length(std::string_view name) const {
  const size_t dot = name.find('.');
  return dot != std::string_view::npos && has_schema(name.substr(0, dot)) ? dot + 1 : 0;
}

std::string Catalog::schema_of(std::string_view name) const {
  const size_t length = schema_length(name);
  return length == 0 ? "main" : schemas_.at(fold_name(name.substr(0, length - 1)));
}

void Catalog::put_schema(const std::string& name) { schemas_.emplace(fold_name(name), name); }

void Catalog::erase_schema(std::string_view name) {
  for (const std::string& member : names_in(name)) erase(member);
  schemas_.erase(fold_name(name));
}

std::optional<Type> Catalog::find_type(std::string_view name) const {
  const auto found = types_.find(fold_name(name));
  return found == types_.end() ? std::nullopt : std::optional(found->second);
}

void Catalog::name_type(std::string_view name, std::optional<Type> type) {
  types_.erase(fold_name(name));
  if (type) types_.emplace(fold_name(name), *type);
}

}  // namespace sluice
