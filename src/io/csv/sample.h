#pragma once

#include <vector>

#include "io/csv/document.h"

namespace sluice::io::csv {

// What a writer's habit of quoting proves.
struct Quoting {
  bool covers_text = false;     // So a bare NA is no text.
  bool covers_numbers = false;  // So "" is its only way to write NULL.
};

// The first rows of a document, up to any that is malformed. Blank lines are left out.
class Sample {
 public:
  struct Row {
    size_t offset = 0;
    std::vector<Cell> cells;
    std::vector<Kinds> kinds;

    [[nodiscard]] size_t filled() const;
  };

  explicit Sample(const Document& document);

  [[nodiscard]] std::span<const Row> rows() const { return rows_; }
  // Gives narrower rows empty cells.
  void pad(size_t width);
  // Whether the first few have the same width.
  [[nodiscard]] bool is_even() const;
  // What each column holds in the rows below this one that are as wide as it is.
  [[nodiscard]] std::vector<Kinds> kinds_below(size_t row) const;
  [[nodiscard]] Quoting quoting() const;

 private:
  std::vector<Row> rows_;
};

// Whether these are the kinds of a column of numbers, dates or booleans.
[[nodiscard]] constexpr bool is_typed(Kinds kinds) {
  using namespace textual;
  return (kinds & kWords) == 0 && (kinds & (kBoolean | kNumbers | kMoments | kIdentifier)) != 0;
}

}  // namespace sluice::io::csv
