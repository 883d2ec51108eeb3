#pragma once

#include "io/arrow/codec.h"
#include "io/write/csv_layout.h"
#include "sluice/sluice.h"

namespace sluice::io {

// How COPY writes a file.
struct OutputFormat {
  Format kind = Format::Csv;
  bool in_lines = false;      // JSON as an object on each line, and not as one array.
  Codec codec = Codec::None;  // Of the whole of a text file, or of Parquet's pages.
  CsvLayout layout;
};

struct RowSource;

// `is_exact` and the result are as for `write_csv_file`.
bool write_file(const OutputFormat& format, const RowSource& source, std::ostream& out,
                bool is_exact);

}  // namespace sluice::io
