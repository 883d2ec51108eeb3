#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/json/scanner.h"

namespace sluice::io::json {

// Numbers keys in the order in which they first appear.
class Keys {
 public:
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

  // Records mostly list their keys in one order, so `likely` saves the search.
  [[nodiscard]] std::optional<size_t> find(const Token& key, size_t likely) const {
    if (!key.escaped && likely < names_.size() && names_[likely] == key.text) return likely;
    const auto found = key.escaped ? numbers_.find(unescape(key)) : numbers_.find(key.text);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  size_t find_or_add(const Token& key, size_t likely) {
    if (const std::optional<size_t> number = find(key, likely)) return *number;
    names_.push_back(unescape(key));
    return numbers_[names_.back()] = names_.size() - 1;
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, size_t, std::less<>> numbers_;
};

}  // namespace sluice::io::json
