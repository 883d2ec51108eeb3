#include "base/user_cache.h"

#include <cstdlib>

namespace sluice {

std::filesystem::path user_cache_path(const char* variable, const char* name) {
  using Path = std::filesystem::path;
  if (const char* const chosen = std::getenv(variable)) return chosen;
  const char* const cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache != 0) return Path(cache) / "sluice" / name;
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home != 0 ? Path(home) / ".cache/sluice" / name : Path();
}

}  // namespace sluice
