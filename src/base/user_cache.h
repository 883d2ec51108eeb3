#pragma once

#include <filesystem>

namespace sluice {

// The path that the environment variable gives, or else that name in Sluice's folder of the user's
// cache. Empty if the variable is, or if the user has no home.
[[nodiscard]] std::filesystem::path user_cache_path(const char* variable, const char* name);

}  // namespace sluice
