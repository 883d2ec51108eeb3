// CSV is read in two parallel passes. Opening surveys every row, so that types rest on all the
// values and a malformed row fails every query. Reading then converts only the wanted columns.
#pragma once

#include <memory>

#include "io/bytes.h"
#include "io/csv/options.h"
#include "io/data_file.h"

namespace sluice::io::csv {

inline constexpr size_t kChunkBytes = size_t{2} << 20;

// A column without a value has the type NULL, so that another file may settle it.
[[nodiscard]] std::unique_ptr<DataFile> open(Bytes bytes, const Options& options, Workers& workers,
                                             Meter& meter, size_t chunk_bytes = kChunkBytes);

}  // namespace sluice::io::csv
