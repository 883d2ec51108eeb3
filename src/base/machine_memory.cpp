#include "base/machine_memory.h"

#include <algorithm>
#include <fstream>

#include "base/os/memory.h"

namespace sluice {

// A container may see its own group as the root, so a folder that is missing is passed over.
std::optional<u64> container_memory(const std::string& root) {
  std::optional<u64> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "number:controllers:path". Version 2 names no controllers.
  for (std::string line; std::getline(groups, line);) {
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (!controllers.empty() && (',' + controllers + ',').find(",memory,") == std::string::npos)
      continue;
    const std::string mount = std::string(root).append("/sys/fs/cgroup/").append(controllers);
    const char* const name = controllers.empty() ? "/memory.max" : "/memory.limit_in_bytes";
    for (std::string path = line.substr(second + 1) + '/'; path.starts_with('/');) {
      path.resize(path.rfind('/'));
      // Without a limit the file holds "max", or in version 1 a huge number.
      std::ifstream file(std::string(mount).append(path).append(name));
      if (u64 limit = 0; file >> limit) least = std::min(least.value_or(limit), limit);
    }
  }
  return least;
}

u64 machine_memory() {
#ifdef __EMSCRIPTEN__
  return ~u64{0};
#else
  static const u64 kBytes = std::min(os::physical_memory(), container_memory().value_or(~u64{0}));
  return kBytes;
#endif
}

}  // namespace sluice
