#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "base/integers.h"

namespace sluice {

enum class FileFormat : u8 { ByExtension, Csv, Parquet, Json };

// Files to read as one table, as a FROM clause names them.
struct FileRequest {
  FileFormat format = FileFormat::ByExtension;
  std::vector<std::string> patterns;  // Paths or globs.
  // The named arguments of a function such as `read_csv`: lower-case names, values as text.
  std::map<std::string, std::string> options;

  auto operator<=>(const FileRequest&) const = default;
};

}  // namespace sluice
