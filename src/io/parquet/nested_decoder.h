#pragma once

#include <functional>

#include "io/parquet/leaves.h"
#include "io/parquet/pages.h"
#include "storage/encode/column_builder.h"

namespace sluice::io::parquet {

using PageOpener = std::function<PageReader(const Chunk& chunk, PageScratch& scratch)>;

// Appends the rows of a list, struct or map from `first` up to `end`, which count from the start of
// the row group.
void decode_nested(const Tree& tree, const RowGroup& group, const PageOpener& open, u32 first,
                   u32 end, ColumnBuilder& out, ColumnBuilder::Place place);

}  // namespace sluice::io::parquet
