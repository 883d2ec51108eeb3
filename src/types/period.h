// An INTERVAL with months, as one integer: its length, with 30 days for a month, and below that
// its months. So periods sort by length, as in DuckDB.
#pragma once

#include "types/calendar.h"
#include "types/interval_text.h"

namespace sluice {

inline constexpr i64 kMicrosPerMonth = 30 * kMicrosPerDay;
inline constexpr i128 kPeriodUnit = i128{1} << 32;

// The months fit 32 bits.
constexpr i128 period_of(Span span) {
  return (((i128{span.months} * kMicrosPerMonth) + span.micros) * kPeriodUnit) + span.months;
}

constexpr Span span_in(i128 period) {
  const auto months = static_cast<i32>(period);
  const i128 length = (period - months) / kPeriodUnit;
  return {months, static_cast<i64>(length - (i128{months} * kMicrosPerMonth))};
}

}  // namespace sluice
