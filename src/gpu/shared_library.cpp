#include "gpu/shared_library.h"

#include <cstdlib>
#include <string_view>

#include "base/error.h"
#include "base/os/libraries.h"

namespace sluice::gpu {

std::vector<std::string> SharedLibrary::files(const char* variable,
                                              std::initializer_list<const char*> names) {
  const char* const chosen = std::getenv(variable);
  if (chosen == nullptr) return {names.begin(), names.end()};
  std::vector<std::string> listed(1);
  for (const char c : std::string_view(chosen)) {
    if (c == ':') {
      listed.emplace_back();
    } else {
      listed.back() += c;
    }
  }
  return listed;
}

SharedLibrary::SharedLibrary(std::string what, const char* variable,
                             const std::vector<std::string>& candidates)
    : what_(std::move(what)) {
  std::string first_error;
  for (const std::string& name : candidates) {
    handle_ = os::load_library(name, os::Binding::AtOnce);
    if (handle_ != nullptr) return;
    if (first_error.empty()) first_error = os::library_error();
  }
  fail(ErrorKind::Backend, "{} was not found ({}); {} can name its file", what_, first_error,
       variable);
}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* const address = os::find_symbol(handle_, name);
  if (address == nullptr) fail(ErrorKind::Backend, "{} is too old: it lacks {}", what_, name);
  return {address};
}

}  // namespace sluice::gpu
