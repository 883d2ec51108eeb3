// The first pass over the text: it checks every row, and finds the kinds in every column.
#pragma once

#include <string>
#include <vector>

#include "io/csv/scanner.h"
#include "io/csv/spelling.h"
#include "io/meter.h"

namespace sluice::io::csv {

// Text, and what its first row settled about it.
struct Document {
  std::string_view text;
  Dialect dialect;
  std::string null_text;
  size_t width = 0;

  // In a single column, a blank line is how a NULL is written.
  [[nodiscard]] bool skips(const std::vector<Cell>& row) const {
    return width > 1 && is_blank(row);
  }
  [[nodiscard]] bool is_null(const Cell& cell) const {
    return null_text.empty() ? cell.text.empty() && !cell.quoted : cell.text == null_text;
  }
  [[nodiscard]] Kinds kind_of(const Cell& cell) const {
    return is_null(cell) ? 0 : csv::kind_of(trim(cell.text));
  }
};

// Whole rows, which one thread reads.
struct Chunk {
  size_t begin = 0;
  size_t end = 0;
  size_t rows = 0;
};

struct Survey {
  std::vector<Chunk> chunks;
  std::vector<Kinds> kinds;
};

// Reads the row at `begin` into `cells`, and returns its end.
size_t read_first_row(const Document& document, size_t begin, std::vector<Cell>& cells);

// Surveys the rows from `begin` on. Both throw on malformed text, naming the first line at fault.
[[nodiscard]] Survey survey_rows(const Document& document, size_t begin, size_t chunk_bytes,
                                 Workers& workers, Meter& meter);

}  // namespace sluice::io::csv
