#pragma once

#include "base/buffer.h"
#include "io/parquet/leaves.h"

namespace sluice::io::parquet {

// As the format numbers them.
enum class ValueEncoding : u8 {
  Plain = 0,
  OldDictionary = 2,
  Runs,
  OldBits,
  Delta,
  DeltaLengths,
  DeltaPrefixes,
  Dictionary,
  SplitBytes,
};

// A page's `count` values as `read_plain` takes them: `bytes` itself, or else a view of `scratch`.
// Not for indices into a dictionary. `kSlack` bytes must follow the data.
[[nodiscard]] std::string_view to_plain(const Leaf& leaf, ValueEncoding encoding,
                                        std::string_view bytes, size_t count,
                                        Buffer<char>& scratch);

}  // namespace sluice::io::parquet
