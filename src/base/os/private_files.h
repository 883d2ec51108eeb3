// Files that only this user can write. A failure shows only in the file's being absent.
#pragma once

#include <filesystem>
#include <string_view>

namespace sluice::os {

void make_private_folder(const std::filesystem::path& folder);
[[nodiscard]] bool is_private_folder(const std::filesystem::path& folder);

// Through a draft whose name starts with the file's, so that no reader sees a part of it.
void write_private_file(const std::filesystem::path& file, std::string_view contents);
void mark_as_used(const std::filesystem::path& file);

}  // namespace sluice::os
