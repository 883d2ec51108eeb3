// The first pass over the text: it checks every row, and finds the kinds in every column.
#pragma once

#include <vector>

#include "io/csv/document.h"
#include "io/meter.h"

namespace sluice::io::csv {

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
