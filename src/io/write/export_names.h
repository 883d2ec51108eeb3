// What every host's EXPORT DATABASE puts in its folder.
#pragma once

#include <string>

namespace sluice::io {

struct ExportScripts {
  std::string schema;
  std::string load;
};

struct ExportFile {
  std::string path_to_write;
  std::string final_path;
};

// For a table's rows. `mark` sets one export's files apart from another's.
[[nodiscard]] std::string export_file_name(const std::string& table, unsigned mark, size_t number);

}  // namespace sluice::io
