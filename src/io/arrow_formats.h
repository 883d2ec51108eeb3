// The formats that need the Arrow C++ library. `io/arrow/` and `io/parquet/` define these; a
// build without the library defines them as refusals.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "io/arrow/codec.h"
#include "io/data_file.h"
#include "io/files/stamp.h"
#include "io/write/row_source.h"

namespace sluice::io {

[[nodiscard]] std::unique_ptr<DataFile> open_parquet(const FileStamp& file);
// The file format or the stream format, whichever the file holds.
[[nodiscard]] std::unique_ptr<DataFile> open_ipc(const std::string& path);

void write_parquet(const RowSource& source, std::ostream& out, Codec codec = Codec::Snappy);
void write_ipc(const RowSource& source, std::ostream& out);

}  // namespace sluice::io
