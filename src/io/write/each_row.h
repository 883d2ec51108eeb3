#pragma once

#include <ostream>
#include <string>

#include "io/io.h"

namespace sluice::io {

// Writes what `append(text, batch, row)` adds for each row, in large blocks, until `out` fails.
template <typename Append>
void write_each_row(const Rows& rows, std::ostream& out, Append append) {
  constexpr size_t kBlockBytes = size_t{1} << 16;
  std::string text;
  for (const Batch& batch : rows.batches) {
    for (size_t row = 0; row < batch.rows; ++row) {
      append(text, batch, row);
      if (text.size() < kBlockBytes) continue;
      if (!(out << text)) return;
      text.clear();
    }
  }
  out << text;
}

}  // namespace sluice::io
