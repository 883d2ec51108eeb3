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

}  // namespace sluice
