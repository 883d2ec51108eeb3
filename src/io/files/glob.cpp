#include "io/files/glob.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <span>

#include "base/cancellation.h"
#include "base/error.h"
#include "io/write/output_file.h"

namespace sluice::io {
namespace {

namespace fs = std::filesystem;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  return fs::exists(status) && !fs::is_directory(status);
}

// A folder that cannot be listed is an error: leaving its files out would change the answer.
std::vector<fs::directory_entry> entries_of(const fs::path& folder) {
  const fs::path place = folder.empty() ? "." : folder;
  std::error_code error;
  if (!fs::is_directory(place, error)) return {};
  std::vector<fs::directory_entry> entries;
  for (fs::directory_iterator at(place, error), end; !error && at != end; at.increment(error)) {
    Cancellation().check();
    if (!is_unfinished_file(at->path().filename().native())) entries.push_back(*at);
  }
  if (error) fail(ErrorKind::File, "cannot list \"{}\": {}", place.string(), error.message());
  return entries;
}

void collect(const fs::path& base, std::span<const std::string> parts,
             std::vector<std::string>& found) {
  if (parts.empty()) {
    if (is_file(base)) found.push_back(base.string());
    return;
  }
  const std::string& part = parts.front();
  const auto rest = parts.subspan(1);
  if (part == "**") {
    collect(base, rest, found);
    for (const fs::directory_entry& entry : entries_of(base)) {
      std::error_code ignored;
      // A link may lead back up the tree.
      if (entry.is_symlink(ignored) || !entry.is_directory(ignored)) continue;
      collect(base / entry.path().filename(), parts, found);
    }
  } else if (part.find_first_of("*?[") == std::string::npos) {
    collect(base / part, rest, found);
  } else {
    for (const fs::directory_entry& entry : entries_of(base)) {
      const fs::path name = entry.path().filename();
      if (fnmatch(part.c_str(), name.c_str(), 0) == 0) collect(base / name, rest, found);
    }
  }
}

void collect_folder(const fs::path& folder, std::vector<std::string>& found) {
  collect(folder, std::vector<std::string>{"**", "*"}, found);
  std::erase_if(found, [&](const std::string& path) {
    return std::ranges::any_of(fs::path(path).lexically_relative(folder),
                               [](const fs::path& name) { return is_hidden(name.native()); });
  });
}

}  // namespace

bool is_hidden(std::string_view name) {
  return name.starts_with('.') ||
         (name.starts_with('_') && name.find('=') == std::string_view::npos);
}

std::vector<std::string> expand_glob(const std::string& pattern) {
  if (is_file(pattern)) return {pattern};
  std::vector<std::string> parts;
  for (const fs::path& part : fs::path(pattern)) parts.push_back(part.string());
  if (!parts.empty() && parts.back() == "**") parts.emplace_back("*");
  std::vector<std::string> found;
  std::error_code ignored;
  fs::is_directory(pattern, ignored) ? collect_folder(pattern, found) : collect({}, parts, found);
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

}  // namespace sluice::io
