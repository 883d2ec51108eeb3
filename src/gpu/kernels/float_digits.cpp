#include "gpu/kernels/float_digits.h"

#include "gpu/kernels/scan_writer.h"

namespace sluice::gpu {
namespace {

using Words = std::vector<std::string>;

struct FloatParts {
  std::string negative;
  std::string finite;
  std::string mantissa;  // A w64. For a value that is not finite, 2^fraction_bits unless it is NaN.
  std::string exponent;  // Biased, at least 1.
  int fraction_bits;
  int bias;  // The value is mantissa * 2^(exponent - bias).
};

FloatParts write_float_parts(KernelWriter& out, FloatCode value) {
  const auto& [encoding, code] = value;
  const bool single = encoding.type.id == TypeId::Float;
  FloatParts parts{.fraction_bits = single ? 23 : 52, .bias = single ? 150 : 1075};
  const std::string ordinal = write_ordinal(out, encoding, code);
  const std::string bits = out.let("w64", fmt::format("xor64({0}, sign_mask({0}))", ordinal));
  parts.negative = out.let("bool", fmt::format("is_negative({})", ordinal));
  parts.exponent =
      out.let("u32", fmt::format("max(low(shr64({}, {}u)), 1u)", bits, parts.fraction_bits));
  parts.finite = out.let("bool", fmt::format("{} != {}u", parts.exponent, single ? 0xff : 0x7ff));
  // Taking all but one from the exponent field leaves the implicit bit.
  parts.mantissa = out.let("w64", fmt::format("sub64({}, shl64(widen({} - 1u), {}u))", bits,
                                              parts.exponent, parts.fraction_bits));
  return parts;
}

std::string finite_mantissa(KernelWriter& out, const FloatParts& parts) {
  return out.let("w64", choose(parts.finite, parts.mantissa, "widen(0u)"));
}

// A magnitude in pieces, the lowest first, times 2^(exponent - bias).
struct Scaled {
  static constexpr int kPieceBits = 54;

  std::string negative;
  Words pieces;
  std::string exponent;
  int bias;
};

// Mantissas are multiplied in halves of 27 bits.
Scaled write_product(KernelWriter& out, const FloatParts& a, const FloatParts& b) {
  const auto halves = [&](const std::string& whole) {
    return Words{out.let("w64", fmt::format("widen(low({}) & 0x7ffffffu)", whole)),
                 out.let("w64", fmt::format("shr64({}, 27u)", whole))};
  };
  const Words x = halves(finite_mantissa(out, a));
  const Words y = halves(finite_mantissa(out, b));
  const Words middle = halves(
      out.let("w64", fmt::format("add64(mul64({}, {}), mul64({}, {}))", x[0], y[1], x[1], y[0])));
  const std::string bottom =
      out.let("w64", fmt::format("add64(mul64({}, {}), shl64({}, 27u))", x[0], y[0], middle[0]));
  return {out.let("bool", fmt::format("{} != {}", a.negative, b.negative)),
          {out.let("w64", fmt::format("wide(low({0}), high({0}) & 0x3fffffu)", bottom)),
           out.let("w64", fmt::format("add64(add64(mul64({}, {}), {}), shr64({}, 54u))", x[1], y[1],
                                      middle[1], bottom))},
          fmt::format("{} + {}", a.exponent, b.exponent),
          a.bias + b.bias};
}

// A negative value's digits are complemented, with a carry that runs up through the zero ones.
Words write_scaled_digits(KernelWriter& out, const Scaled& value, int unit, int count) {
  const std::string shift =
      out.let("i32", fmt::format("i32({}) - i32({})", value.exponent,
                                 out.parameter(static_cast<u32>(value.bias + unit))));
  const std::string flip = out.let("u32", choose(value.negative, "0xffffffffu", "0u"));
  std::string carry = value.negative;
  Words digits;
  for (int digit = 0; digit < count; ++digit) {
    std::string digit_bits =
        fmt::format("low(shift_by({}, {} - {}))", value.pieces[0], shift, 32 * digit);
    if (value.pieces.size() > 1) {
      digit_bits += fmt::format(" | low(shift_by({}, {} + {} - {}))", value.pieces[1], shift,
                                Scaled::kPieceBits, 32 * digit);
    }
    digit_bits = out.let("u32", digit_bits);
    digits.push_back(fmt::format("(({} ^ {}) + u32({}))", digit_bits, flip, carry));
    carry = out.let("bool", fmt::format("{} && {} == 0u", carry, digit_bits));
  }
  return digits;
}

}  // namespace

Words write_float_digits(KernelWriter& out, FloatCode value, int unit, int digits) {
  const FloatParts parts = write_float_parts(out, value);
  return write_scaled_digits(
      out, {parts.negative, {finite_mantissa(out, parts)}, parts.exponent, parts.bias}, unit,
      digits);
}

Words write_product_digits(KernelWriter& out, FloatCode a, FloatCode b, int unit, int digits) {
  const FloatParts first = write_float_parts(out, a);
  return write_scaled_digits(out, write_product(out, first, write_float_parts(out, b)), unit,
                             digits);
}

std::string write_non_finite_flag(KernelWriter& out, FloatCode value) {
  const FloatParts parts = write_float_parts(out, value);
  const auto flag = [](u32 own) { return fmt::format("{}u", own); };
  const std::string infinite =
      fmt::format("equal64({}, {})", parts.mantissa, wide_literal(i64{1} << parts.fraction_bits));
  const std::string infinity =
      choose(parts.negative, flag(physical::kSawMinusInfinity), flag(physical::kSawInfinity));
  return choose(parts.finite, "0u", choose(infinite, infinity, flag(physical::kSawNaN)));
}

}  // namespace sluice::gpu
