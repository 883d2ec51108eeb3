#pragma once

#include "io/csv/row_blocks.h"
#include "io/csv/sample.h"
#include "io/textual/reading.h"
#include "types/vector.h"

namespace sluice::io::csv {

struct ColumnReading {
  size_t place;
  std::string_view name;
  const textual::Reading& reading;
  Quoting quoting;
};

// Sets the block's rows, from row `first` of `values` on.
void store(const Document& document, const RowBlocks& block, const ColumnReading& column,
           Vector& values, size_t first);

}  // namespace sluice::io::csv
