#include "io/remote/curl.h"

#include <dlfcn.h>

#include <cstdlib>

#include "base/error.h"

namespace sluice::io::remote::curl {
namespace {

void* open_libcurl() {
  constexpr const char* kVariable = "SLUICE_CURL_LIBRARY";
  const auto open = [](const char* name) { return dlopen(name, RTLD_NOW | RTLD_LOCAL); };
  if (const char* const chosen = std::getenv(kVariable)) {
    if (void* const handle = open(chosen)) return handle;
  } else {
    for (const char* const name : {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"}) {
      if (void* const handle = open(name)) return handle;
    }
  }
  fail(ErrorKind::Unsupported, "a URL needs libcurl, which was not found; {} can name its file",
       kVariable);
}

Library load_libcurl() {
  void* const handle = open_libcurl();
  const auto find = [&]<typename Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(handle, name));
    if (function == nullptr) fail(ErrorKind::Unsupported, "libcurl is too old: it lacks {}", name);
  };
  Library found{};
  find(found.easy_init, "curl_easy_init");
  find(found.easy_setopt, "curl_easy_setopt");
  find(found.easy_cleanup, "curl_easy_cleanup");
  find(found.easy_strerror, "curl_easy_strerror");
  find(found.slist_append, "curl_slist_append");
  find(found.slist_free_all, "curl_slist_free_all");
  find(found.multi_init, "curl_multi_init");
  find(found.multi_setopt, "curl_multi_setopt");
  find(found.multi_add_handle, "curl_multi_add_handle");
  find(found.multi_remove_handle, "curl_multi_remove_handle");
  find(found.multi_perform, "curl_multi_perform");
  find(found.multi_poll, "curl_multi_poll");
  find(found.multi_info_read, "curl_multi_info_read");

  constexpr long kEverything = 3;  // CURL_GLOBAL_ALL.
  Code (*global_init)(long) = nullptr;
  find(global_init, "curl_global_init");
  if (const Code code = global_init(kEverything); code != Code::Ok)
    fail(ErrorKind::File, "libcurl cannot start: {}", found.easy_strerror(code));
  return found;
}

}  // namespace

const Library& library() {
  static const Library kLoaded = load_libcurl();
  return kLoaded;
}

}  // namespace sluice::io::remote::curl
