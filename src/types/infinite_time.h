// As in DuckDB's and PostgreSQL's files, the greatest value of a date or timestamp is 'infinity',
// and its negative is '-infinity'. So they sort and compare as any other value does.
#pragma once

#include <limits>

#include "types/type.h"

namespace sluice {

// Of a temporal type.
constexpr i64 infinity_of(Type type) {
  return type.id == TypeId::Date ? std::numeric_limits<i32>::max()
                                 : std::numeric_limits<i64>::max();
}

constexpr bool is_infinite(i64 value, Type type) {
  return value == infinity_of(type) || value == -infinity_of(type);
}

}  // namespace sluice
