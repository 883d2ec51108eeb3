#pragma once

#include <functional>
#include <iosfwd>

#include "io/arrow/codec.h"

namespace sluice::io {

// Passes on what `write` writes, as gzip or Zstandard.
void write_compressed(Codec codec, std::ostream& out,
                      const std::function<void(std::ostream&)>& write);

}  // namespace sluice::io
