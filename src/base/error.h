#pragma once

#include <fmt/base.h>

#include "sluice/error.h"

namespace sluice {

[[noreturn]] void vfail(ErrorKind kind, fmt::string_view message, fmt::format_args args);

// Throws an Error with a formatted message.
template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> message,
                       const Args&... args) {
  vfail(kind, message.get(), fmt::make_format_args(args...));
}

}  // namespace sluice
