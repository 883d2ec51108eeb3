#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "table/table.h"

namespace sluice {

// Names match without regard to ASCII case, as they do in DuckDB.
[[nodiscard]] std::string fold_name(std::string_view name);

class Catalog {
 public:
  // Null when there is no such table.
  [[nodiscard]] TablePtr find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> names() const;
  void put(const std::string& name, TablePtr table);
  void erase(std::string_view name);

 private:
  struct Entry {
    std::string name;
    TablePtr table;
  };
  std::map<std::string, Entry> entries_;
};

}  // namespace sluice
