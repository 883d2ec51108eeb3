#pragma once

#include <optional>
#include <vector>

#include "io/csv/document.h"

namespace sluice::io::csv {

// Splits rows into cells a block at a time. A loop over one column of a block then meets one kind
// of cell, so its branches are predicted.
class RowBlocks {
 public:
  // A row that is malformed, or that has `width` cells where the document has some other number.
  struct Stop {
    Scan scan;
    size_t offset;
    size_t width;
  };

  // The rows that begin in [begin, limit).
  RowBlocks(const Document& document, size_t begin, size_t limit);

  // False when no row is left before the limit or a stop.
  bool next();
  [[nodiscard]] size_t rows() const { return rows_; }
  [[nodiscard]] const Cell& cell(size_t row, size_t column) const {
    return cells_[(row * document_.width) + column];
  }
  [[nodiscard]] std::span<const Cell> row(size_t row) const {
    return {&cell(row, 0), document_.width};
  }
  // The end of the last row.
  [[nodiscard]] size_t position() const { return at_; }
  // How far it has looked.
  [[nodiscard]] size_t reach() const { return std::max(at_, reach_); }
  [[nodiscard]] const std::optional<Stop>& stop() const { return stop_; }
  // Those that hold nothing but delimiters, whether they were given or not.
  [[nodiscard]] size_t bare_rows() const { return bare_rows_; }
  // Those that `ignore_errors` has left out.
  [[nodiscard]] size_t faulty_rows() const { return faulty_rows_; }

 private:
  template <bool kHasQuotes>
  void take_plain_rows();
  void take_any_row();
  void refuse(Stop stop, size_t next);
  [[nodiscard]] bool has_sound_values(size_t end) const;

  const Document& document_;
  size_t at_;
  size_t limit_;
  size_t most_rows_;
  size_t rows_ = 0;
  size_t reach_ = 0;
  size_t bare_rows_ = 0;
  size_t faulty_rows_ = 0;
  std::vector<Cell> cells_;
  std::vector<Cell> one_row_;
  std::optional<Stop> stop_;
};

}  // namespace sluice::io::csv
