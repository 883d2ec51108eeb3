// Each family of scalar functions is a file of this folder, which ends with its declarations.
#pragma once

#include "function/binding/arguments.h"
#include "function/binding/build.h"
#include "function/declaration.h"
#include "function/ranges.h"
#include "function/registry.h"
#include "function/scalar/loops.h"

namespace sluice::scalar {

using namespace binding;
using namespace shader;

using Family = std::span<const ScalarFunction>;

// registry.cpp lists them too.
extern const Family kCasts, kArithmetic, kRounding, kMath, kTranscendental, kHyperbolic,
    kComparisons, kLogic, kTemporal, kDateFunctions, kTextMatching, kTextFunctions, kTextEditing,
    kTextPatterns, kTextSimilarity, kFormatting, kIntegers, kNumbers, kCalendar, kGeneral, kBlobs,
    kClockTimes, kPeriods, kEnums;

// For `monotone_in`.
inline const Expr* in_first(const Expr& expr, const BoundsOf& /*bounds*/) {
  return expr.args[0].get();
}
const Expr* in_dividend(const Expr& expr, const BoundsOf& bounds);
// The first so many characters of a text, where the last argument counts them, keep its order.
inline const Expr* in_text_that_is_cut(const Expr& expr, const BoundsOf& /*bounds*/) {
  const Expr& count = *expr.args.back();
  return count.op == Op::Constant && count.values->integer(0) >= 0 ? expr.args[0].get() : nullptr;
}

// For `range`: no text is longer.
inline MaybeInterval any_length(const BoundsArgs& /*in*/) { return Interval{0, i128{1} << 48}; }

// For `steps`.
inline ExprPtr itself(const ExprPtr& expr) { return expr; }

// The longer sources for a GPU have files of their own, which the browser compiles for size.
Formula write_cast(Writer& out, const Expr& expr, Values args);
Formula write_date_part(Writer& out, const Expr& expr, Values args);
Formula write_add_months(Writer& out, const Expr& expr, Values args);
Formula write_zone_shift(Writer& out, const Expr& expr, Values args);

}  // namespace sluice::scalar
