#pragma once

#include "io/csv/row_blocks.h"
#include "io/textual/reading.h"
#include "table/vector.h"

namespace sluice::io::csv {

struct ColumnReading {
  size_t column = 0;
  textual::Reading reading;
  Kinds missing_words = 0;  // Those that are NULL even where the column is text.
  bool has_empty_strings = true;
};

// Sets the block's rows, from row `first` of `values` on.
void store(const Document& document, const RowBlocks& block, const ColumnReading& column,
           Vector& values, size_t first);

}  // namespace sluice::io::csv
