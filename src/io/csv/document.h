#pragma once

#include <string>
#include <vector>

#include "io/bytes.h"
#include "io/csv/scanner.h"
#include "io/csv/spelling.h"

namespace sluice::io::csv {

// Text, and what its first row settled about it.
struct Document {
  std::string_view text;
  Dialect dialect;
  std::string null_text;
  size_t width = 0;
  Bytes::Release release = [](std::string_view, size_t, size_t) {};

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

}  // namespace sluice::io::csv
