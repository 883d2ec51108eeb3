// The first pass, for type inference: it checks every row, and finds the kinds in every column.
// It throws on malformed text, naming the first line at fault.
#pragma once

#include <vector>

#include "io/csv/document.h"
#include "io/textual/chunks.h"

namespace sluice::io::csv {

struct Inspection {
  std::vector<textual::Chunk> chunks;
  std::vector<textual::Evidence> columns;
  std::vector<size_t> bare_rows;  // In each chunk.
  std::optional<size_t> second_header;
};

// Of the row that starts at `begin`, if it is malformed.
[[nodiscard]] std::optional<textual::Fault> read_first_row(const Document& document,
                                                           std::vector<Cell>& cells, size_t& end);

// The rows from `begin` on. It looks for one that repeats `header`, unless that is empty.
[[nodiscard]] Inspection inspect_rows(const textual::Source& source, const Document& document,
                                      size_t begin, std::span<const std::string> header,
                                      const textual::Crew& crew);

}  // namespace sluice::io::csv
