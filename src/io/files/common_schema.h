#pragma once

#include <string>
#include <vector>

#include "base/integers.h"
#include "table/type.h"

namespace sluice::io {

// The schema of several files read as one table. Columns match by name, in any order.
class CommonSchema {
 public:
  // Returns where the file keeps each of the table's columns. Throws if it does not fit the rest.
  std::vector<size_t> include(const Schema& own, bool is_inferred, const std::string& path);
  [[nodiscard]] Schema finish() const;

 private:
  void merge(Field& common, const Field& field) const;

  Schema schema_;
  std::string first_path_;
  bool is_first_ = true;
  bool all_inferred_ = true;
};

}  // namespace sluice::io
