#pragma once

#include "io/csv/sample.h"

namespace sluice::io::csv {

// What a row holds above the columns of numbers, dates or booleans.
struct Heads {
  size_t names = 0;  // Words, or periods such as 2024 above other numbers.
  size_t values = 0;
  size_t blanks = 0;
  bool may_be_years = false;  // The values.

  [[nodiscard]] bool has_only_names() const { return names != 0 && values == 0; }
};
[[nodiscard]] Heads heads_of(const Sample& sample, size_t row);

struct HeaderVerdict {
  bool is_header = true;
  std::string_view doubt;  // Why it may be either.
};
[[nodiscard]] HeaderVerdict judge_first_row(const Sample& sample, const Options& options);

}  // namespace sluice::io::csv
