// The operators behind `evaluate`, over whole vectors. An argument with one row stands for a
// constant, and the result has as many rows as the longest argument.
#pragma once

#include "function/expr.h"

namespace sluice::operators {

[[nodiscard]] Vector cast(const Vector& values, Type to);
[[nodiscard]] Vector relabel(const Vector& values, Type to);

// Add, Subtract, Multiply, Divide, IntegerDivide, Modulo and Pow.
[[nodiscard]] Vector arithmetic(Op op, Type type, const Vector& a, const Vector& b);
// Negate, Abs, Sqrt, Ln, Band and InBand.
[[nodiscard]] Vector math(Op op, Type type, const Vector& values);
// Floor, Ceil and Round.
[[nodiscard]] Vector round(Op op, Type type, const Vector& values);
[[nodiscard]] Vector round_to_digits(Type type, const Vector& values, const Vector& digits);

// Equal to GreaterEqual.
[[nodiscard]] Vector compare(Op op, const Vector& a, const Vector& b);
[[nodiscard]] Vector not_distinct(const Vector& a, const Vector& b);
[[nodiscard]] Vector in_list(const Vector& values, const Vector& list);

[[nodiscard]] Vector is_null(const Vector& values);
[[nodiscard]] Vector logical_not(const Vector& values);
[[nodiscard]] Vector may_hold(const Vector& values);
// And and Or.
[[nodiscard]] Vector connect(Op op, const Vector& a, const Vector& b);

[[nodiscard]] Vector choose(const Vector& when, const Vector& then, const Vector& otherwise);
[[nodiscard]] Vector coalesce(const Vector& a, const Vector& b);
// Least and Greatest.
[[nodiscard]] Vector extreme(Op op, const Vector& a, const Vector& b);

[[nodiscard]] Vector date_trunc(DatePart part, const Vector& timestamps);
[[nodiscard]] Vector extract(DatePart part, const Vector& values);
[[nodiscard]] Vector divide_down(const Vector& a, const Vector& b);
[[nodiscard]] Vector add_months(const Vector& timestamps, const Vector& months);
[[nodiscard]] Vector shift_zone(const Vector& timestamps, const Vector& shifts);
[[nodiscard]] Vector write_time(const Vector& timestamps, const Vector& format);
// ReadTime and TryReadTime.
[[nodiscard]] Vector read_time(const Expr& call, const Vector& texts);

// Like to RegexpMatches.
[[nodiscard]] Vector test_text(const Expr& test, const Vector& values, const Vector& patterns);
[[nodiscard]] Vector levenshtein(const Vector& a, const Vector& b);
[[nodiscard]] Vector change_case(Op op, const Vector& values);
[[nodiscard]] Vector length(Op op, const Vector& values);
[[nodiscard]] Vector concat(const Vector& a, const Vector& b);
[[nodiscard]] Vector substring(const Vector& values, const Vector& positions,
                               const Vector& lengths);
[[nodiscard]] Vector trim(Op op, const Vector& values);
[[nodiscard]] Vector trim(Op op, const Vector& values, const Vector& characters);

}  // namespace sluice::operators
