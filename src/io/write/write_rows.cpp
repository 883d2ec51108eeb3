#include "io/arrow_formats.h"
#include "io/io.h"
#include "io/write/text_formats.h"

namespace sluice::io {

void write_rows(const std::shared_ptr<const Rows>& rows, Format format, std::ostream& out) {
  switch (format) {
    case Format::Table: write_table(*rows, out); break;
    case Format::Csv: write_csv(*rows, out, Formulas::Kept); break;
    case Format::Spreadsheet: write_csv(*rows, out, Formulas::Escaped); break;
    case Format::Json: write_json(*rows, out); break;
    case Format::Arrow: write_ipc(rows, out); break;
    case Format::Parquet: write_parquet(rows, out); break;
  }
}

}  // namespace sluice::io
