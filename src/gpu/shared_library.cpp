#include "gpu/shared_library.h"

#include <dlfcn.h>

#include <cstdlib>
#include <vector>

#include "base/error.h"

namespace sluice::gpu {

SharedLibrary::SharedLibrary(std::string what, const char* variable,
                             std::initializer_list<const char*> names)
    : what_(std::move(what)) {
  std::vector<const char*> candidates = names;
  if (const char* const chosen = std::getenv(variable)) candidates = {chosen};
  std::string first_error;
  for (const char* const name : candidates) {
    handle_ = dlopen(name, RTLD_NOW | RTLD_LOCAL);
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
