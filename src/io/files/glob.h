#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sluice::io {

// The files that a path or glob names, sorted; none if nothing matches. `*`, `?` and `[]` match
// within a name, and `**` matches any depth of folders. A file's own path matches only that file,
// and a folder's every file below it that is not hidden.
[[nodiscard]] std::vector<std::string> expand_glob(const std::string& pattern);

// Such as _SUCCESS, _temporary/ and .part-0.crc, which writers leave beside their data.
[[nodiscard]] bool is_hidden(std::string_view name);

}  // namespace sluice::io
