#pragma once

#include <span>

#include "io/parquet/cursor.h"

namespace sluice::io::parquet {

// Small numbers as runs that are either one repeated value or packed bits. Parquet stores levels
// and dictionary indices so. `kSlack` bytes must follow the data.
class RunDecoder {
 public:
  RunDecoder(std::string_view bytes, unsigned width);
  // One packed run of single bits, the lowest first, that has no header.
  [[nodiscard]] static RunDecoder of_bare_bits(std::string_view bytes);

  void read(std::span<u32> out);
  // Passes over the next `count` numbers if one run repeats `value` through all of them.
  [[nodiscard]] bool skip_repeats(u32 value, size_t count);

 private:
  void open_run();
  void unpack(std::span<u32> out);

  Cursor cursor_;
  unsigned width_;
  u64 left_ = 0;  // In the run.
  u32 repeated_ = 0;
  const char* packed_ = nullptr;  // Null in a run of repeats.
  u64 unpacked_ = 0;
};

}  // namespace sluice::io::parquet
