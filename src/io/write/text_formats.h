#pragma once

#include <iosfwd>

#include "io/io.h"

namespace sluice::io {

// For people: aligned, with the middle of a long result left out.
void write_table(const Rows& rows, std::ostream& out);
// What becomes of text that a spreadsheet would run.
enum class Formulas : u8 { Kept, Escaped };
// NULL is an empty field, and the empty string is "".
void write_csv(const Rows& rows, std::ostream& out, Formulas formulas);
// One line: an array of row objects.
void write_json(const Rows& rows, std::ostream& out);
// A line for each row's object.
void write_json_lines(const Rows& rows, std::ostream& out);

void append_json_string(std::string& out, std::string_view text);

}  // namespace sluice::io
