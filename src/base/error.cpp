#include "base/error.h"

#include <fmt/format.h>

namespace sluice {

Error::Error(ErrorKind kind, const std::string& message)
    : std::runtime_error(message), kind_(kind) {}

void vfail(ErrorKind kind, fmt::string_view message, fmt::format_args args) {
  throw Error(kind, fmt::vformat(message, args));
}

}  // namespace sluice
