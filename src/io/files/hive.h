// Hive partitioning: a folder named `year=2024` gives its files a column `year` that holds 2024.
#pragma once

#include <span>

#include "io/files/file_set.h"
#include "io/files/stamp.h"

namespace sluice::io {

// Sorted by name. Unless it is told, there are columns only if every path has the same ones.
[[nodiscard]] std::vector<PathColumn> find_path_columns(std::span<const FileStamp> files,
                                                        std::optional<bool> is_wanted);

}  // namespace sluice::io
