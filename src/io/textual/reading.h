#pragma once

#include <optional>
#include <string>

#include "io/textual/spelling.h"
#include "types/vector.h"

namespace sluice::io::textual {

// How to read the cells of one column.
struct Reading {
  Type type;                // NULL without a value, so that a file of another format may settle it.
  char decimal_mark = '.';  // NUL if a declared column leaves it in doubt.
  bool has_thousands = true;
  std::optional<DateOrder> order;
  const TimeFormat* format = nullptr;  // The spelling's.
  bool is_declared = false;            // By an option. Its values may then not fit.
  OriginPtr origin;
  std::vector<Reading> children;  // Of a struct's fields, a list's items or a map's values.

  [[nodiscard]] bool is_doubtful() const { return origin && !origin->doubt.empty(); }

  // Of trimmed text. False if it is no such value.
  [[nodiscard]] bool read(std::string_view text, i64& value) const;
  [[nodiscard]] bool read(std::string_view text, i128& value) const;
  [[nodiscard]] bool read(std::string_view text, double& value) const;
};

// Whether trimmed text is missing, or a value of the type with the options' decimal mark or
// a point, in any order of dates that they leave open.
[[nodiscard]] bool can_be(Type type, std::string_view text, const Spelling& spelling);

// For trimmed text that was not read. Throws unless it stands for a missing value.
void require_missing(std::string_view text, std::string_view column, const Reading& reading);

}  // namespace sluice::io::textual
