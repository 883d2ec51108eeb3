// Parquet and Arrow IPC. `io/arrow/` and `io/parquet/` define these.
#pragma once

#include <iosfwd>
#include <memory>
#include <string>

#include "io/arrow/codec.h"
#include "io/data_file.h"
#include "io/write/row_source.h"

namespace sluice::io {

// It reads `remote` in place of the path, if that is set.
[[nodiscard]] std::unique_ptr<DataFile> open_parquet(std::string path,
                                                     std::shared_ptr<const ByteSource> remote);
// The file format or the stream format, whichever the file holds.
[[nodiscard]] std::unique_ptr<DataFile> open_ipc(const std::string& path);

void write_parquet(const RowSource& source, std::ostream& out, Codec codec = Codec::Snappy);
void write_ipc(const RowSource& source, std::ostream& out);

}  // namespace sluice::io
