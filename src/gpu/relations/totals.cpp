#include "gpu/relations/totals.h"

#include <limits>

#include "function/ranges.h"
#include "physical/merge/fixed_point.h"
#include "types/ordinal.h"

namespace sluice::gpu {
namespace {

using Digits = std::vector<std::string>;

constexpr int kMostTotalBits = 255;
constexpr int kMostMeanScale = 9;  // Ten to this fits a word.
// A quotient by two words then has 55 bits, however small the total.
constexpr int kFractionDigits = 4;

// Returns whether it was negative.
std::string write_magnitude(KernelWriter& out, Digits& digits) {
  std::string negative = out.let("bool", fmt::format("(({} >> 31u) != 0u)", digits.back()));
  const std::string flip = out.let("u32", choose(negative, "0xffffffffu", "0u"));
  std::string carry = negative;
  for (std::string& digit : digits) {
    const std::string next = out.let("bool", fmt::format("({} && {} == 0u)", carry, digit));
    digit = out.let("u32", fmt::format("({} ^ {}) + u32({})", digit, flip, carry));
    carry = next;
  }
  return negative;
}

// Long division by a word below 2^31. Returns whether anything remains.
std::string write_division(KernelWriter& out, Digits& digits, const std::string& divisor) {
  std::string rest = "0u";
  for (size_t place = digits.size(); place-- > 0;) {
    const std::string own = digits[place];
    digits[place] =
        out.let("u32", fmt::format("low(div64(wide({}, {}), widen({})))", own, rest, divisor));
    rest = out.let("u32", fmt::format("{} - {} * {}", own, digits[place], divisor));
  }
  return "(" + rest + " != 0u)";
}

// Keeps 63 bits, the last of which says whether any were lost, so the conversion rounds once.
std::string write_nearest(KernelWriter& out, const Digits& digits, std::string inexact, int unit) {
  std::string kept = "widen(0u)";
  std::string exponent = out.parameter(static_cast<u32>(unit));
  for (size_t place = digits.size(); place-- > 0;) {
    const std::string room =
        out.let("u32", fmt::format("min(leading_zeros64({}) - 1u, 32u)", kept));
    const std::string moved =
        out.let("w64", fmt::format("shl64(widen({}), {})", digits[place], room));
    kept = out.let("w64", fmt::format("add64(shl64({}, {}), widen(high({})))", kept, room, moved));
    inexact = out.let("bool", either(inexact, fmt::format("(low({}) != 0u)", moved)));
    exponent = out.let("u32", fmt::format("{} + 32u - {}", exponent, room));
  }
  return fmt::format(
      "real_multiply(real_of(wide(low({0}) | u32({1}), high({0}))), real_power_of_two({2}))", kept,
      inexact, exponent);
}

// The ordinal of the sum, or else of the value that is not finite.
std::string write_special(KernelWriter& out, const std::string& ordinal, const std::string& flags) {
  using Limits = std::numeric_limits<double>;
  const auto if_flags = [&](u32 own, double value, const std::string& otherwise) {
    return choose(fmt::format("({} == {}u)", flags, own), wide_literal(ordinal_of(value)),
                  otherwise);
  };
  const std::string special = if_flags(physical::kSawInfinity, Limits::infinity(),
                                       if_flags(physical::kSawMinusInfinity, -Limits::infinity(),
                                                wide_literal(ordinal_of(Limits::quiet_NaN()))));
  return out.let("w64", choose("(" + flags + " == 0u)", ordinal, special));
}

}  // namespace

Totals::Totals(const AggregateCall& call, Encoding values, const ExponentRange& exponents,
               u32 most_rows)
    : values_(std::move(values)), averages_(call.kind == AggregateKind::Avg) {
  using Limits = std::numeric_limits<double>;
  if (values_.dictionary || (averages_ && values_.type.scale > kMostMeanScale)) return;
  if (averages_) scale_ = static_cast<u32>(power_of_ten(values_.type.scale));
  divisor_bits_ = averages_ ? bits_in(scale_) + bits_in(most_rows) : 0;
  const i128 top = values_.ordinal(values_.max_code);
  const bool of_reals = values_.type.is_real();
  unit_ = of_reals ? physical::unit_of(exponents) : 0;
  bits_ = bits_in(most_rows) + (of_reals ? physical::bits_of(exponents)
                                         : bits_in(magnitude(values_.base) | magnitude(top)));
  fit_ = bits_ <= (of_reals ? kMostTotalBits : 62) && unit_ >= -physical::kSafeExponent &&
         unit_ + bits_ <= physical::kSafeExponent && call.type.id != TypeId::Float;
  if (!fit_) return;

  Interval range{ordinal_of(-Limits::infinity()), ordinal_of(Limits::quiet_NaN())};
  if (call.type.is_real()) {
    column_.exponents = {.low = unit_, .high = unit_ + bits_ + 1};
    if (averages_) column_.exponents = exponents_between(unit_ - divisor_bits_, unit_ + bits_ + 1);
    column_.exponents.non_finite = of_reals && exponents.non_finite;
  } else {
    range = {std::min<i128>(values_.base, 0) * most_rows, std::max<i128>(top, 0) * most_rows};
  }
  column_.encoding = {
      .type = call.type, .base = range.low, .max_code = static_cast<u64>(range.high - range.low)};
}

std::string Totals::write_real(KernelWriter& out, Digits digits, const std::string& count) const {
  const std::string rows = averages_ ? out.let("u32", "max(" + count + ", 1u)") : "1u";
  // Both are doubles exactly, so one division rounds once.
  if (!values_.type.is_real() && std::max(bits_, divisor_bits_) <= kSignificandBits) {
    return fmt::format("real_divide(real_of(wide({}, {})), real_of(mul64(widen({}), widen({}))))",
                       digits[0], digits[1], rows, out.parameter(scale_));
  }
  const std::string negative = write_magnitude(out, digits);
  std::string inexact = "false";
  int unit = unit_;
  if (averages_) {
    digits.insert(digits.begin(), kFractionDigits, "0u");
    unit -= 32 * kFractionDigits;
    inexact = write_division(out, digits, rows);
    if (scale_ != 1) inexact = either(inexact, write_division(out, digits, out.parameter(scale_)));
  }
  const std::string size = out.let("f64", write_nearest(out, digits, inexact, unit));
  return choose(negative, "real_negate(" + size + ")", size);
}

Code Totals::write_code(KernelWriter& out, Digits digits, const std::string& count,
                        const std::string& flags) const {
  std::string ordinal = column_.encoding.type.is_real()
                            ? "double_ordinal(" + write_real(out, std::move(digits), count) + ")"
                            : fmt::format("wide({}, {})", digits[0], digits[1]);
  if (!flags.empty()) ordinal = write_special(out, ordinal, flags);
  const std::string base = out.wide_parameter(static_cast<u64>(column_.encoding.base));
  return {out.let("w64", fmt::format("sub64({}, {})", ordinal, base)), true};
}

Code or_null(KernelWriter& out, const Code& code, const Encoding& encoding,
             const std::string& is_null) {
  const std::string null = out.wide_parameter(encoding.null_code.value_or(0));
  return {out.let("w64", choose(is_null, null, code.as_w64())), true};
}

}  // namespace sluice::gpu
