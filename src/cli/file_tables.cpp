#include "cli/file_tables.h"

#include <filesystem>
#include <iostream>
#include <map>

#include "base/error.h"
#include "base/url.h"
#include "cli/messages.h"
#include "io/files/open.h"
#include "storage/catalog.h"

namespace sluice::cli {
namespace {

// A glob's stem is no name, so its folder gives one. A folder's path may end with a slash.
std::string table_name(const std::filesystem::path& file) {
  std::filesystem::path path = std::filesystem::absolute(file).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  while (path.stem().string().find_first_of("*?") != std::string::npos) path = path.parent_path();
  return path.replace_filename(io::unpacked_name(path.filename().string())).stem().string();
}

}  // namespace

void register_files(Connection& connection, std::span<const std::string> files, bool announce) {
  std::map<std::string, std::string> file_of_table;
  for (const std::string& file : files) {
    const std::string shown = without_secrets(file);
    const std::string name = table_name(shown);
    if (const auto [entry, is_new] = file_of_table.emplace(fold_name(name), shown); !is_new) {
      fail(ErrorKind::File, R"(both "{}" and "{}" would be the table "{}")", entry->second, shown,
           name);
    }
    connection.register_file(name, file);
    if (announce)
      std::cerr << "table \"" << printable(name) << "\" is " << printable(shown) << '\n';
  }
}

}  // namespace sluice::cli
