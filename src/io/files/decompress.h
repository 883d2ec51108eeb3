#pragma once

#include "base/workers.h"
#include "io/bytes.h"

namespace sluice::io {

// Unpacks gzip or Zstandard, which their first bytes tell. Other bytes stay as they are.
[[nodiscard]] Bytes decompress_file(Bytes bytes, const Workers& workers);

}  // namespace sluice::io
