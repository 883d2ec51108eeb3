#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice::io::csv {

struct Dialect {
  char delimiter = ',';
  std::optional<char> quote = '"';
  std::optional<char> escape;
};

struct Cell {
  std::string_view text;  // Without its quotes.
  bool quoted = false;
  bool escaped = false;  // `text` still holds escapes.
};

// A fault is a value, not an exception: text scanned from a guessed start is often malformed.
enum class Scan : u8 { Row, End, UnclosedQuote, TextAfterQuote };

// Splits text into rows of cells, starting at the beginning of a row.
class Scanner {
 public:
  Scanner(std::string_view text, size_t start, const Dialect& dialect)
      : text_(text), at_(start), dialect_(dialect) {}

  Scan next(std::vector<Cell>& cells);
  // The start of the next row or, after a fault, of the cell that has it.
  [[nodiscard]] size_t position() const { return at_; }

 private:
  [[nodiscard]] bool opens_quote(size_t at) const;
  [[nodiscard]] size_t skip_spaces(size_t from) const;
  [[nodiscard]] size_t find_closing_quote(size_t from, Cell& cell) const;
  Scan read_quoted(Cell& cell);

  std::string_view text_;
  size_t at_;
  Dialect dialect_;
};

// The start of the line after the one that holds `at`, or the end of the text.
[[nodiscard]] size_t next_line(std::string_view text, size_t at);
[[nodiscard]] inline bool is_blank(const std::vector<Cell>& row) {
  return row.size() == 1 && !row[0].quoted &&
         row[0].text.find_first_not_of(' ') == std::string_view::npos;
}
[[nodiscard]] std::string unescape(const Cell& cell, const Dialect& dialect);

}  // namespace sluice::io::csv
