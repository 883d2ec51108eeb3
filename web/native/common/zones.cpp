#include "../imports.h"
#include "types/time_zone.h"

namespace sluice {

ZoneClock find_zone_clock(const std::string& name) {
  if (!web::zone_choose(name.data(), name.size())) return nullptr;
  return [](i64 second) {
    constexpr i64 kDay = kMicrosPerDay / kMicrosPerSecond;
    return web::zone_offset(static_cast<i32>(floor_div(second, kDay)),
                            static_cast<u32>(floor_mod(second, kDay)));
  };
}

}  // namespace sluice
