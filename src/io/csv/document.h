#pragma once

#include <vector>

#include "io/csv/options.h"
#include "io/csv/scanner.h"

namespace sluice::io::csv {

using textual::Kinds;

// Text up to the end of its table, and how to split it.
struct Document {
  const Options& options;
  std::string_view text;
  Dialect dialect;
  size_t begin = 0;  // Of the first row, which may be the header.
  size_t width = 0;

  // In a single column, a blank line is how a NULL is written.
  [[nodiscard]] bool skips(const std::vector<Cell>& row, size_t offset) const {
    if (text[offset] == dialect.comment) return true;
    return (width > 1 && is_blank(row)) || (options.skip_empty_rows == true && is_bare(row));
  }
  [[nodiscard]] bool is_null(const Cell& cell) const {
    return options.null_text.empty() ? cell.text.empty() && !cell.quoted
                                     : cell.text == options.null_text;
  }
  [[nodiscard]] Kinds kind_of(const Cell& cell) const {
    return is_null(cell) ? 0 : options.spelling.kind_of(textual::trim(cell.text));
  }
  [[nodiscard]] size_t offset_of(const Cell& cell) const {
    return static_cast<size_t>(cell.text.data() - text.data());
  }
};

}  // namespace sluice::io::csv
