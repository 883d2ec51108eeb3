#pragma once

#include <vector>

#include "io/csv/options.h"
#include "io/csv/scanner.h"

namespace sluice::io::csv {

using textual::Kinds;

// Some of a file's text, and how to split it.
struct Document {
  const Options* options = nullptr;
  std::string_view text;
  Dialect dialect;
  size_t begin = 0;  // Of the first row, which may be the header.
  size_t width = 0;
  bool skips_blank_rows = false;  // Those of bare delimiters, though no option says so.
  // Of each column, if a row with a value of another type is to be left out.
  std::span<const std::optional<Type>> checked_types;

  [[nodiscard]] Document over(std::string_view other) const {
    Document document = *this;
    document.text = other;
    return document;
  }
  // In a single column, a blank line is how a NULL is written.
  [[nodiscard]] bool is_no_row(const std::vector<Cell>& row, size_t offset) const {
    return text[offset] == dialect.comment || (width > 1 && is_blank(row));
  }
  [[nodiscard]] bool is_null(const Cell& cell) const {
    return options->null_text.empty() ? cell.text.empty() && !cell.quoted
                                      : cell.text == options->null_text;
  }
  [[nodiscard]] Kinds kind_of(const Cell& cell, textual::DateLayout* column = nullptr) const {
    if (is_null(cell)) return 0;
    if (cell.quoted && options->is_exact) return textual::kOnlyText;
    return options->spelling.kind_of(textual::trim(cell.text), column);
  }
  [[nodiscard]] size_t offset_of(const Cell& cell) const {
    return static_cast<size_t>(cell.text.data() - text.data());
  }
};

}  // namespace sluice::io::csv
