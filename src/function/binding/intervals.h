// INTERVAL: its literals and its arithmetic.
#pragma once

#include <string_view>

#include "base/word_list.h"
#include "function/binding/coercion.h"

namespace sluice::binding {

// Each is "to_" and a unit. `INTERVAL 3 DAY` is a call of one.
inline constexpr WordList kIntervalMakers{
    "to_millennia to_centuries to_decades to_years to_quarters to_months to_weeks to_days to_hours "
    "to_minutes to_seconds to_milliseconds to_microseconds"};

// Whether an amount keeps its fraction. Other units drop it.
[[nodiscard]] bool takes_fractions(std::string_view maker);
[[nodiscard]] Operand make_interval(std::string_view maker, const Operand& amount);
[[nodiscard]] Operand cast_to_interval(const Operand& operand);

// Any arithmetic, where `arithmetic` knows nothing of intervals.
[[nodiscard]] Operand arithmetic_with_intervals(std::string_view sign, const Operand& a,
                                                const Operand& b);
// A Period as an INTERVAL beside its months, and back. Any other operand stays as it is.
[[nodiscard]] Operand with_months(Operand operand);
[[nodiscard]] Operand as_one_value(Operand operand);
[[nodiscard]] Operand negate_interval(const Operand& interval);

// The step of a series of that type, which adds it without regard to any zone.
[[nodiscard]] Operand as_step(Type type, const Operand& operand);

// A TIMESTAMP, or one with a time zone, which it stays.
[[nodiscard]] ExprPtr as_timestamp(const ExprPtr& moment);

}  // namespace sluice::binding
