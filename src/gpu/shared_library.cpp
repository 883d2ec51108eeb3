#include "gpu/shared_library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <string_view>

#include "base/error.h"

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

std::string SharedLibrary::file_of(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

SharedLibrary::SharedLibrary(std::string what, const char* variable,
                             const std::vector<std::string>& candidates)
    : what_(std::move(what)) {
  std::string first_error;
  for (const std::string& name : candidates) {
    handle_ = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) return;
    const char* const error = dlerror();
    if (first_error.empty()) first_error = error != nullptr ? error : name;
  }
  fail(ErrorKind::Backend, "{} was not found ({}); {} can name its file", what_, first_error,
       variable);
}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* const address = dlsym(handle_, name);
  if (address == nullptr) fail(ErrorKind::Backend, "{} is too old: it lacks {}", what_, name);
  return {address};
}

}  // namespace sluice::gpu
