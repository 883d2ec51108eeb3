#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "types/calendar.h"

namespace sluice {

enum class DatePart : u8 {
  Millennium,
  Century,
  Decade,
  Year,
  Quarter,
  Month,
  Week,  // ISO 8601.
  Day,
  Hour,
  Minute,
  Second,
  Millisecond,
  Microsecond,
  DayOfWeek,  // Sunday is 0. This and the rest are no units.
  IsoDayOfWeek,
  DayOfYear,
  IsoYear,
};

// The name is in lower case.
[[nodiscard]] std::optional<DatePart> date_part_named(std::string_view name);
[[nodiscard]] std::vector<std::string_view> date_part_names();

constexpr bool is_clock_part(DatePart part) {
  return part >= DatePart::Hour && part <= DatePart::Microsecond;
}

constexpr i64 micros_in(DatePart clock_part) {
  switch (clock_part) {
    case DatePart::Hour: return kMicrosPerHour;
    case DatePart::Minute: return kMicrosPerMinute;
    case DatePart::Second: return kMicrosPerSecond;
    case DatePart::Millisecond: return 1000;
    default: return 1;
  }
}

// The microseconds after which a clock part starts again. Those under a second count from the
// start of the minute.
constexpr i64 clock_period(DatePart clock_part) {
  if (clock_part == DatePart::Hour) return kMicrosPerDay;
  return clock_part == DatePart::Minute ? kMicrosPerHour : kMicrosPerMinute;
}

}  // namespace sluice
