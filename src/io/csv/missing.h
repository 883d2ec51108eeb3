#pragma once

#include "io/csv/sample.h"
#include "io/csv/store.h"

namespace sluice::io::csv {

// Says, for each column, what stands for NULL if it is read as text.
void find_missing_texts(const Sample& sample, std::span<const Kinds> kinds,
                        std::span<ColumnReading> columns);

}  // namespace sluice::io::csv
