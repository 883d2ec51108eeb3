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
  // What a row holds above the columns of numbers, dates or booleans.
  struct Heads {
    size_t labels = 0;  // Words, or periods such as 2024 above other numbers.
    size_t values = 0;
    size_t blanks = 0;
  };
  [[nodiscard]] Heads heads(size_t row) const;
  // Zero if the row holds a value.
  [[nodiscard]] size_t count_labels(size_t row) const;
  // Whether a column has a value in every row that has any, as a key does.
  [[nodiscard]] bool has_key() const;

 private:
  [[nodiscard]] size_t count_numbered_names(size_t row, std::span<const Kinds> below) const;

  std::vector<Row> rows_;
};

// Whether these are the kinds of a column of numbers, dates or booleans.
[[nodiscard]] constexpr bool is_typed(Kinds kinds) {
  using namespace textual;
  return (kinds & kWords) == 0 && (kinds & (kBoolean | kNumbers | kMoments | kIdentifier)) != 0;
}

}  // namespace sluice::io::csv
