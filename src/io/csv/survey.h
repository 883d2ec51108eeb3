// The first pass over the text: it checks every row, and finds the kinds in every column.
// Each function throws on malformed text, naming the first line at fault.
#pragma once

#include <vector>

#include "io/csv/document.h"
#include "io/textual/chunks.h"

namespace sluice::io::csv {

struct Survey {
  std::vector<textual::Chunk> chunks;
  std::vector<Kinds> kinds;
  std::optional<size_t> first_bare_row;
};

// Returns its end.
size_t read_first_row(const Document& document, std::vector<Cell>& cells);

// The rows from `begin` on.
[[nodiscard]] Survey survey_rows(const Document& document, size_t begin, const textual::Crew& crew);

}  // namespace sluice::io::csv
