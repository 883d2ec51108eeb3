// Rows as a tree of folders such as year=2024/city=Oslo, which files/hive.h reads.
#pragma once

#include <functional>

#include "io/io.h"

namespace sluice::io {

struct Partitioning {
  std::vector<size_t> keys;  // Columns. The files do not have them.
  std::string file_name;
  bool may_overwrite = false;  // Otherwise the folder must be new or empty.
};

using RowWriter = std::function<void(const std::shared_ptr<const Rows>&, std::ostream&)>;

// No file takes its name before all are written.
void write_partitions(const std::string& folder, const Rows& rows, const Partitioning& partitioning,
                      const RowWriter& write, Workers& workers);

}  // namespace sluice::io
