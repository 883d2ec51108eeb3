#pragma once

#include "base/workers.h"
#include "io/textual/source.h"

namespace sluice::io {

// Whether these first bytes are those of gzip or Zstandard.
[[nodiscard]] bool is_compressed(std::string_view start);
// Gives `take` the plain bytes, a megabyte or so at a time.
using TakeBytes = std::function<void(std::string_view)>;
void decompress_file(const textual::Source& file, const TakeBytes& take, const Workers& workers);

}  // namespace sluice::io
