#pragma once

#include <optional>

#include "types/vector.h"

namespace sluice {

// Row i is `value(i)`, or NULL where that gives nothing.
template <typename Value>
Vector integers(Type type, size_t rows, Value value) {
  Vector result = Vector::nulls(type, rows);
  for (size_t row = 0; row < rows; ++row) {
    const std::optional<i128> own = value(row);
    if (!own) continue;
    result.set_integer(row, *own);
    result.set_state(row, State::Valid);
  }
  return result;
}

inline Vector integers(Type type, const std::vector<std::optional<i128>>& values) {
  return integers(type, values.size(), [&](size_t row) { return values[row]; });
}

inline Vector reals(Type type, const std::vector<double>& values) {
  Vector result(type, 0);
  for (const double value : values) result.append(Vector::of_real(type, value));
  return result;
}

}  // namespace sluice
