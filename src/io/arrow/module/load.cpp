// Linked in place of `library/` by a program that has it as a module.
#include <dlfcn.h>

#include <filesystem>

#include "base/error.h"
#include "io/arrow/library.h"

namespace sluice::io {
namespace {

namespace fs = std::filesystem;

// Beside the program in a build folder, and among the libraries once it is installed.
fs::path module_path() {
  std::error_code ignored;
  const fs::path folder = fs::read_symlink("/proc/self/exe", ignored).parent_path();
  const fs::path beside = folder / SLUICE_ARROW_MODULE;
  return fs::exists(beside, ignored) ? beside : folder / SLUICE_MODULE_FOLDER / SLUICE_ARROW_MODULE;
}

const ArrowLibrary* load() {
  void* const module = dlopen(module_path().c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* const entry = module != nullptr ? dlsym(module, "sluice_arrow_library") : nullptr;
  if (entry == nullptr) {
    fail(ErrorKind::Unsupported, "this needs the Arrow library, which failed to load: {}",
         dlerror());
  }
  return reinterpret_cast<const ArrowLibrary* (*)()>(entry)();
}

}  // namespace

const ArrowLibrary& arrow_library() {
  static const ArrowLibrary* const library = load();
  return *library;
}

}  // namespace sluice::io
