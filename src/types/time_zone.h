// Time zones as tables that every back end can search. The rules come from the platform.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "types/calendar.h"
#include "types/vector.h"

namespace sluice {

// Rules repeat with the calendar, every 400 years. So a table ends with 2499, and a later time is
// looked up at its place in the cycle that starts with 2100.
inline constexpr i64 kZoneCycleStart = i64{47'482} * kMicrosPerDay;
inline constexpr i64 kZoneCycle = i64{146'097} * kMicrosPerDay;

// BIGINT microseconds: the ascending times at which n periods start, then what each adds to a time.
// The first starts with the least BIGINT.
using ZoneShifts = std::shared_ptr<const Vector>;

struct TimeZone {
  ZoneShifts to_local;
  // A time that the clocks skipped has the offset before it, and a repeated one the later offset.
  ZoneShifts to_utc;
};

[[nodiscard]] bool names_utc(std::string_view name);
// Of a name such as "Europe/Oslo". Throws if the platform knows of none.
[[nodiscard]] TimeZone find_time_zone(const std::string& name);

// The seconds that a zone is east of Greenwich, at a second since 1970.
using ZoneClock = std::function<i64(i64)>;
// Each platform defines this. It is empty for an unknown name.
[[nodiscard]] ZoneClock find_zone_clock(const std::string& name);

}  // namespace sluice
