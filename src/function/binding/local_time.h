// The connection's time zone, as calls are bound. Operators know only UTC, so whatever depends on
// the zone is rewritten around a shift to its clock and back.
#pragma once

#include <string>
#include <string_view>

#include "function/expr.h"

namespace sluice::binding {

// While it lives, this thread binds in the zone. An empty name stands for UTC.
class ZoneScope {
 public:
  explicit ZoneScope(std::string_view name);
  ZoneScope(const ZoneScope&) = delete;
  ZoneScope& operator=(const ZoneScope&) = delete;
  ~ZoneScope();

 private:
  std::string_view outer_;
};

[[nodiscard]] std::string_view local_zone();
// Whether it is a TIMESTAMPTZ, and the zone is not UTC.
[[nodiscard]] bool is_zoned(Type type);
// For what is computed on UTC's calendar alone. Throws if the type `is_zoned`.
void require_utc(Type type, std::string_view feature);

// From a TIMESTAMPTZ to the zone's clock, or back from a TIMESTAMP.
[[nodiscard]] ExprPtr shift_zone(std::string_view zone, const ExprPtr& time);
// The microseconds that the local clock is ahead of UTC, as a BIGINT. NULL at infinity.
[[nodiscard]] ExprPtr local_offset(const ExprPtr& instant);
// Such as "-03:30" or "+01". Empty at infinity.
[[nodiscard]] ExprPtr local_offset_text(const ExprPtr& instant);
// A cast of which one side `is_zoned`. Null if the zone plays no part in it.
[[nodiscard]] ExprPtr cast_in_zone(Type type, const ExprPtr& value);

}  // namespace sluice::binding
