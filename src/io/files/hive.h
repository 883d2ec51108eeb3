// Hive partitioning: a folder named `year=2024` gives its files a column `year` that holds 2024.
#pragma once

#include <span>

#include "io/files/stamp.h"
#include "table/vector.h"

namespace sluice::io {

struct PathColumn {
  std::string name;
  Vector values;  // One for each file.
};

// Sorted by name. Takes the option `hive_partitioning` out of the request. Without it there are
// columns only if every path has the same ones.
[[nodiscard]] std::vector<PathColumn> find_path_columns(std::span<const FileStamp> files,
                                                        FileRequest& request);

}  // namespace sluice::io
