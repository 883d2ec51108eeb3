#include "io/arrow_formats.h"
#include "io/io.h"
#include "io/write/text_formats.h"

namespace sluice::io {

void write_rows(const RowSource& source, Format format, std::ostream& out) {
  switch (format) {
    case Format::Table: write_table(source, out); break;
    case Format::Csv: write_csv(source, out, Formulas::Kept); break;
    case Format::Spreadsheet: write_csv(source, out, Formulas::Escaped); break;
    case Format::Json: write_json(source, out); break;
    case Format::Arrow: write_ipc(source, out); break;
    case Format::Parquet: write_parquet(source, out); break;
  }
}

void write_rows(const std::shared_ptr<const Rows>& rows, Format format, std::ostream& out) {
  write_rows(RowSource{rows}, format, out);
}

}  // namespace sluice::io
