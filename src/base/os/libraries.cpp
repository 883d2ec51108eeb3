#include "base/os/libraries.h"

#include <dlfcn.h>

namespace sluice::os {

void* load_library(const std::string& file, Binding binding) {
  return dlopen(file.c_str(), (binding == Binding::AtOnce ? RTLD_NOW : RTLD_LAZY) | RTLD_LOCAL);
}

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

std::string library_error() {
  const char* const error = dlerror();
  return error != nullptr ? error : "";
}

std::string library_of(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 && info.dli_fname != nullptr ? info.dli_fname : "";
}

}  // namespace sluice::os
