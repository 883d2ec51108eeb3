#include "cache.h"

#include <unistd.h>

#include <string>

namespace emulator {

namespace fs = std::filesystem;

fs::path cached(std::string_view inputs, const std::function<bool(const fs::path&)>& make) {
  const fs::path folder = KERNEL_CACHE;
  const std::string name =
      std::to_string(std::hash<std::string_view>()(inputs)) + "-" + std::to_string(inputs.size());
  if (fs::exists(folder / name)) return folder / name;
  fs::create_directories(folder);
  // Another process may want the same file, and must never see half of it.
  const fs::path draft = folder / (name + "." + std::to_string(gettid()));
  if (!make(draft)) {
    fs::remove(draft);
    return {};
  }
  fs::rename(draft, folder / name);
  return folder / name;
}

}  // namespace emulator
