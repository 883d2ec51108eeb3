// Functions of dates, timestamps and intervals. A timestamp with a time zone is read in UTC.
#pragma once

#include <string_view>

#include "sql/binder/calls/coercion.h"

namespace sluice::sql {

// Of a date part, which must be a constant string, in lower case.
[[nodiscard]] std::string part_name(const Operand& part);
// Throws unless it is a date or a timestamp. An untyped NULL is a TIMESTAMP.
[[nodiscard]] ExprPtr require_moment(const Operand& operand);

[[nodiscard]] ExprPtr date_part(std::string_view part, const Operand& moment);
[[nodiscard]] ExprPtr date_trunc(std::string_view part, const Operand& moment);
[[nodiscard]] ExprPtr date_diff(std::string_view part, const Operand& from, const Operand& to);
// The width, the moment, and optionally an origin, an offset or a zone.
[[nodiscard]] ExprPtr time_bucket(std::span<const Operand> args);

// epoch_ms, epoch_us and epoch_ns. The first also takes a number to a TIMESTAMP.
[[nodiscard]] ExprPtr epoch_in_units(std::string_view name, const Operand& operand);
[[nodiscard]] ExprPtr to_timestamp(const Operand& seconds);
// From a zone's clock to an instant, or back.
[[nodiscard]] ExprPtr at_time_zone(const Operand& zone, const Operand& moment);

[[nodiscard]] ExprPtr write_time(const Operand& moment, const Operand& format,
                                 OnInfinity rule = OnInfinity::Ordinary);
// `op` is ReadTime or TryReadTime.
[[nodiscard]] ExprPtr read_time(Op op, const Operand& text, const Operand& format);

}  // namespace sluice::sql
