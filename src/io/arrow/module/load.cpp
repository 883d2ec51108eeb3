// Linked in place of `library/` by a program that has it as a module.

#include <filesystem>

#include "base/error.h"
#include "base/os/libraries.h"
#include "base/os/process.h"
#include "io/arrow/library.h"

namespace sluice::io {
namespace {

namespace fs = std::filesystem;

// Beside the program in a build folder, and among the libraries once it is installed.
fs::path module_path() {
  std::error_code ignored;
  const fs::path folder = os::program_path().parent_path();
  const fs::path beside = folder / SLUICE_ARROW_MODULE;
  return fs::exists(beside, ignored) ? beside : folder / SLUICE_MODULE_FOLDER / SLUICE_ARROW_MODULE;
}

const ArrowLibrary* load() {
  void* const module = os::load_library(module_path(), os::Binding::OnFirstCall);
  void* const entry = module != nullptr ? os::find_symbol(module, "sluice_arrow_library") : nullptr;
  if (entry == nullptr) {
    fail(ErrorKind::Unsupported, "this needs the Arrow library, which failed to load: {}",
         os::library_error());
  }
  return reinterpret_cast<const ArrowLibrary* (*)()>(entry)();
}

}  // namespace

const ArrowLibrary& arrow_library() {
  static const ArrowLibrary* const library = load();
  return *library;
}

}  // namespace sluice::io
