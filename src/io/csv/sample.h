#pragma once

#include <vector>

#include "io/csv/document.h"

namespace sluice::io::csv {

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
  // Whether the first few have the same width.
  [[nodiscard]] bool is_even() const;
  // The cells of this row that are words above a column of numbers, dates or booleans. None if
  // the row holds such a value itself.
  [[nodiscard]] size_t count_labels(size_t row) const;
  // Whether a column has a value in every row that has any, as a key does.
  [[nodiscard]] bool has_key() const;

 private:
  std::vector<Row> rows_;
};

// Whether these are the kinds of a column of numbers, dates or booleans.
[[nodiscard]] constexpr bool is_typed(Kinds kinds) {
  using namespace textual;
  return (kinds & kWords) == 0 && (kinds & (kBoolean | kNumbers | kMoments | kIdentifier)) != 0;
}

}  // namespace sluice::io::csv
