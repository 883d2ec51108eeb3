// The operating system's time zone database. `web/native/zones.cpp` asks a browser's.
#ifndef __EMSCRIPTEN__
#include <absl/time/time.h>

#include "types/time_zone.h"

namespace sluice {

ZoneClock find_zone_clock(const std::string& name) {
  absl::TimeZone zone;
  if (!absl::LoadTimeZone(name, &zone)) return nullptr;
  return [zone](i64 second) { return zone.At(absl::FromUnixSeconds(second)).offset; };
}

}  // namespace sluice
#endif
