#pragma once

#include <iosfwd>

#include "io/write/csv_layout.h"
#include "io/write/row_source.h"

namespace sluice::io {

// For people: aligned, with the middle of a long result left out.
void write_table(const RowSource& source, std::ostream& out);
// What becomes of text that a spreadsheet would run.
enum class Formulas : u8 { Kept, Escaped };
// NULL is an empty field, and the empty string is "".
void write_csv(const RowSource& source, std::ostream& out, Formulas formulas,
               CsvLayout layout = {});
// The same, but in the exact form of `csv/quoting.h` if Sluice would else read it back changed.
// Returns false if only rows after the first show that. All must then be written again, `is_exact`.
[[nodiscard]] bool write_csv_file(const RowSource& source, std::ostream& out,
                                  bool is_exact = false);
// One line: an array of row objects.
void write_json(const RowSource& source, std::ostream& out);
// That, or a line for each object. Text that Sluice would read back as dates is marked as text.
void write_json_file(const RowSource& source, std::ostream& out, bool in_lines);

}  // namespace sluice::io
