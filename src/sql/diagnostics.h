// Errors that point at a place in the SQL text, and suggestions for misspelt names.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/integers.h"
#include "function/binding/suggest.h"

namespace sluice::sql {

// `Script` turns this into a plain Error that shows the line.
class PlacedError : public Error {
 public:
  PlacedError(ErrorKind kind, size_t offset, const std::string& message)
      : Error(kind, message), offset_(offset) {}
  [[nodiscard]] Error shown_in(std::string_view sql) const;

 private:
  size_t offset_;
};

[[noreturn]] void vfail_at(ErrorKind kind, size_t offset, fmt::string_view message,
                           fmt::format_args args);

template <typename... Args>
[[noreturn]] void fail_at(ErrorKind kind, size_t offset, fmt::format_string<const Args&...> message,
                          const Args&... args) {
  vfail_at(kind, offset, text_of_format(message), fmt::make_format_args(args...));
}

// For valid SQL that Sluice lacks: "<feature> is not supported".
[[noreturn]] void refuse_at(size_t offset, std::string_view feature);
[[noreturn]] void refuse_nesting(size_t offset);
[[noreturn]] void refuse_height(size_t offset);

// Gives `offset` to an error from `body`, which knows nothing of the text.
template <typename Body>
auto placed_at(size_t offset, Body body) {
  try {
    return body();
  } catch (const Error& error) {
    throw PlacedError(error.kind(), offset, error.what());
  }
}

using binding::suggest;

}  // namespace sluice::sql
