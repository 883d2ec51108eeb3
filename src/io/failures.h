// Errors that several readers raise. Their callers add the file and the column.
#pragma once

#include <cerrno>
#include <system_error>

#include "base/error.h"
#include "types/type.h"

namespace sluice::io {

[[noreturn]] inline void fail_with_errno() {
  fail(ErrorKind::File, "{}", std::generic_category().message(errno));
}

[[noreturn]] inline void fail_out_of_range(Type type) {
  fail(ErrorKind::Data, "a value is out of range for {}", type.name());
}

}  // namespace sluice::io
