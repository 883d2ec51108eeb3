#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/textual/options.h"
#include "table/type.h"

namespace sluice::io::textual {

// How to read the cells of one column.
struct Reading {
  Type type;  // NULL without a value, so that another file may settle it.
  char decimal_mark = '.';
  bool is_day_first = false;
  const TimeFormat* format = nullptr;  // The spelling's.
  Kinds doubt = 0;                     // The kinds of the cells that nothing has settled.

  // Of trimmed text. False for a blank, or a word for a missing value.
  [[nodiscard]] bool read(std::string_view text, i64& value) const;
  [[nodiscard]] bool read(std::string_view text, double& value) const;
};

// One column may settle another's doubt. So may a CSV file's delimiter: those with decimal commas
// mostly have `;`.
[[nodiscard]] std::vector<Reading> settle(std::span<const Kinds> columns, const Options& options,
                                          char delimiter = 0);

// Says what a cell with a kind in doubt may mean, and which option settles it.
[[nodiscard]] std::string explain_doubt(Kinds doubt, std::string_view column, std::string_view text,
                                        std::string_view function);

}  // namespace sluice::io::textual
