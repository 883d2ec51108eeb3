#include "io/write/file_format.h"

#include "io/arrow_formats.h"
#include "io/write/compress.h"
#include "io/write/text_formats.h"

namespace sluice::io {

bool write_file(const OutputFormat& format, const RowSource& source, std::ostream& out,
                bool is_exact) {
  bool is_whole = true;
  const auto write_plain = [&](std::ostream& plain) {
    if (format.kind == Format::Json) return write_json_file(source, plain, format.in_lines);
    if (format.kind == Format::Spreadsheet)
      return write_csv(source, plain, Formulas::Escaped, format.layout);
    if (format.layout != CsvLayout{})
      return write_csv(source, plain, Formulas::Kept, format.layout);
    if (format.kind != Format::Csv) return write_rows(source, format.kind, plain);
    is_whole = write_csv_file(source, plain, is_exact);
  };
  if (format.kind == Format::Parquet) {
    write_parquet(source, out, format.codec);
  } else if (format.codec == Codec::None) {
    write_plain(out);
  } else {
    write_compressed(format.codec, out, write_plain);
  }
  return is_whole;
}

}  // namespace sluice::io
