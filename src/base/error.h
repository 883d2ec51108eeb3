#pragma once

#include <fmt/format.h>

#include "sluice/error.h"

namespace sluice {

template <typename FormatString>
fmt::string_view text_of_format(const FormatString& format) {
#if FMT_VERSION >= 100000
  return format.get();
#else
  return format;
#endif
}

[[noreturn]] void vfail(ErrorKind kind, fmt::string_view message, fmt::format_args args);

// Throws an Error with a formatted message.
template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> message,
                       const Args&... args) {
  vfail(kind, text_of_format(message), fmt::make_format_args(args...));
}

}  // namespace sluice
