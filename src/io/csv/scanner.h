#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::io::csv {

struct Dialect {
  char delimiter = ',';
  std::optional<char> quote = '"';
  std::optional<char> escape;
  std::optional<char> comment;
  bool is_spaced = false;  // A space follows each delimiter, and is no part of the cell.
};

struct Cell {
  std::string_view text;  // Without its quotes.
  bool quoted = false;
  bool escaped = false;  // `text` still holds escapes.
};

enum class Scan : u8 { Row, End, UnclosedQuote, TextAfterQuote, TooWide };

// Splits text into rows of cells, starting at the beginning of a row.
class Scanner {
 public:
  Scanner(std::string_view text, size_t start, const Dialect& dialect)
      : text_(text), at_(start), dialect_(dialect) {}

  // A comment is a blank row.
  Scan next(std::vector<Cell>& cells);
  // The start of the next row or, after a fault, of the cell that has it.
  [[nodiscard]] size_t position() const { return at_; }
  // How far it has looked.
  [[nodiscard]] size_t reach() const { return std::max(at_, reach_); }

 private:
  [[nodiscard]] bool opens_quote(size_t at) const;
  [[nodiscard]] size_t skip_spaces(size_t from) const;
  [[nodiscard]] size_t find_closing_quote(size_t from, Cell& cell) const;
  Scan read_quoted(Cell& cell);

  std::string_view text_;
  size_t at_;
  size_t reach_ = 0;
  Dialect dialect_;
};

[[nodiscard]] inline bool is_blank(const std::vector<Cell>& row) {
  return row.size() == 1 && !row[0].quoted &&
         row[0].text.find_first_not_of(' ') == std::string_view::npos;
}
// As a spreadsheet saves a row without a value: nothing but delimiters.
[[nodiscard]] inline bool is_bare(std::span<const Cell> row) {
  return std::ranges::all_of(row,
                             [](const Cell& cell) { return cell.text.empty() && !cell.quoted; });
}
// A malformed line is one cell.
[[nodiscard]] std::vector<Cell> cells_of_line(std::string_view text, size_t start,
                                              const Dialect& dialect);
[[nodiscard]] std::string unescape(const Cell& cell, const Dialect& dialect);

}  // namespace sluice::io::csv
