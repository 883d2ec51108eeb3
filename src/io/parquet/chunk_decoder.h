#pragma once

#include "io/parquet/pages.h"
#include "storage/encode/column_builder.h"

namespace sluice::io::parquet {

// Appends rows [first, end) of a column chunk. Indices into a dictionary stay indices.
void decode_chunk(const Leaf& leaf, PageReader& pages, u32 first, u32 end, ColumnBuilder& out,
                  ColumnBuilder::Place place);

}  // namespace sluice::io::parquet
