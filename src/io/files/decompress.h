#pragma once

#include "base/workers.h"
#include "io/bytes.h"

namespace sluice::io {

// Whether these first bytes are those of gzip or Zstandard.
[[nodiscard]] bool is_compressed(std::string_view start);
[[nodiscard]] Bytes decompress_file(const Bytes& bytes, const Workers& workers);

}  // namespace sluice::io
