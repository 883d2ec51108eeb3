#pragma once

#include <parquet/file_reader.h>

#include <vector>

#include "table/table.h"

namespace sluice::io {

// Reads a flat column of legacy timestamps as microseconds. Arrow's own conversion takes the time
// of day as unsigned, and so misreads the negative ones that Spark writes for distant years.
[[nodiscard]] std::vector<Segment> read_int96(parquet::RowGroupReader& group, int leaf,
                                              Workers& workers);

}  // namespace sluice::io
