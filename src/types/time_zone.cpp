#include "types/time_zone.h"

#include <limits>
#include <map>
#include <mutex>

#include "base/error.h"
#include "base/fork.h"
#include "types/text_cursor.h"

namespace sluice {
namespace {

constexpr i64 kDay = kMicrosPerDay / kMicrosPerSecond;

struct Period {
  i64 start;  // Both are seconds.
  i64 offset;
};

// A browser tells only the offset at a time, so changes are found by probing. In the time zone
// database the first is of 1844, and none is undone within three days, or after 2100 within weeks.
std::vector<Period> periods_of(const ZoneClock& clock) {
  constexpr i64 kCycleStart = kZoneCycleStart / kMicrosPerSecond;
  constexpr i64 kEnd = (kZoneCycleStart + kZoneCycle) / kMicrosPerSecond;
  i64 known = days_from_civil({.year = 1840}) * kDay;
  std::vector<Period> periods{{known, clock(known)}};
  while (known < kEnd) {
    i64 next = known + ((known < kCycleStart ? 3 : 28) * kDay);
    if (clock(next) != periods.back().offset) {
      while (next - known > 1) {
        const i64 middle = known + ((next - known) / 2);
        (clock(middle) == periods.back().offset ? known : next) = middle;
      }
      periods.push_back({next, clock(next)});
    }
    known = next;
  }
  return periods;
}

ZoneShifts shifts_of(std::span<const Period> periods, bool to_utc) {
  Vector table(TypeId::BigInt, 2 * periods.size());
  const std::span<i64> words = table.values<i64>();
  for (size_t index = 0; index < periods.size(); ++index) {
    const auto [start, offset] = periods[index];
    words[index] = (start + (to_utc ? offset : 0)) * kMicrosPerSecond;
    words[periods.size() + index] = (to_utc ? -offset : offset) * kMicrosPerSecond;
  }
  words.front() = std::numeric_limits<i64>::min();
  return std::make_shared<Vector>(std::move(table));
}

// A native platform takes a name as a path, so it must not leave the database's folder.
bool could_name_a_zone(std::string_view name) {
  const auto is_letter = [](char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; };
  return !name.empty() && is_letter(name.front()) && std::ranges::all_of(name, [&](char c) {
    return is_letter(c) || is_digit(c) || c == '/' || c == '_' || c == '+' || c == '-';
  });
}

}  // namespace

bool names_utc(std::string_view name) {
  return equal_ignoring_case(name, "utc") || equal_ignoring_case(name, "etc/utc") ||
         equal_ignoring_case(name, "gmt");
}

TimeZone find_time_zone(const std::string& name) {
  static std::mutex mutex;
  static std::map<std::string, TimeZone> known;
  static std::once_flag once;
  std::call_once(once, [] { after_fork(&known, [] { abandon(mutex, known); }); });
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(name); found != known.end()) return found->second;
  ZoneClock clock = [](i64) { return 0; };
  if (!names_utc(name)) clock = could_name_a_zone(name) ? find_zone_clock(name) : nullptr;
  if (!clock) {
    fail(ErrorKind::Binding, "unknown time zone '{}'; a name is spelled as 'America/New_York' is",
         name);
  }
  const std::vector<Period> periods = periods_of(clock);
  return known[name] = {shifts_of(periods, false), shifts_of(periods, true)};
}

}  // namespace sluice
