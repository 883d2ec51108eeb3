#include "gpu/kernels/row_record.h"

namespace sluice::gpu {
namespace {

using physical::Measure;
using physical::MeasureKind;
using Words = std::vector<std::string>;

// A float taken apart with integer operations, so that summing a stored one needs no f64.
struct FloatParts {
  std::string negative;
  std::string finite;
  std::string mantissa;  // A w64. For a value that is not finite, 2^fraction_bits unless it is NaN.
  std::string exponent;  // Biased, at least 1.
  int fraction_bits;
  int bias;  // The value is mantissa * 2^(exponent - bias).
};

FloatParts write_float_parts(KernelWriter& out, const Encoding& encoding, const Code& code) {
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
Words write_float_digits(KernelWriter& out, const Measure& measure, const Scaled& value) {
  const std::string shift =
      out.let("i32", fmt::format("i32({}) - i32({})", value.exponent,
                                 out.parameter(static_cast<u32>(value.bias + measure.low))));
  const std::string flip = out.let("u32", choose(value.negative, "0xffffffffu", "0u"));
  std::string carry = value.negative;
  Words digits;
  for (int digit = 0; digit < measure.digits(); ++digit) {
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
  digits.back() = fmt::format("({} ^ 0x80000000u)", digits.back());
  return digits;
}

std::string non_finite_flags(const FloatParts& parts) {
  const auto flag = [](u32 value) { return fmt::format("{}u", value); };
  const std::string infinite =
      fmt::format("equal64({}, {})", parts.mantissa, wide_literal(i64{1} << parts.fraction_bits));
  const std::string infinity =
      choose(parts.negative, flag(physical::kSawMinusInfinity), flag(physical::kSawInfinity));
  return choose(parts.finite, "0u", choose(infinite, infinity, flag(physical::kSawNaN)));
}

Words write_addend(KernelWriter& out, const Measure& measure, const physical::GroupProgram& program,
                   std::span<const Code> codes) {
  if (measure.kind <= MeasureKind::Distinct) return {"1u"};
  const size_t operand = measure.operand.value_or(0);
  const auto parts_of = [&](size_t index) {
    return write_float_parts(out, program.operands[index].encoding, codes[index]);
  };
  if (measure.kind == MeasureKind::NonFinite) return {non_finite_flags(parts_of(operand))};
  if (measure.kind == MeasureKind::FloatSum || measure.second) {
    const FloatParts parts = parts_of(operand);
    return write_float_digits(
        out, measure,
        measure.second
            ? write_product(out, parts, parts_of(*measure.second))
            : Scaled{parts.negative, {finite_mantissa(out, parts)}, parts.exponent, parts.bias});
  }
  const Code& code = codes[operand];
  Words words = {code.wide ? "low(" + code.value + ")" : code.value};
  if (measure.digits() == 2) {
    const int shift = measure.kind == MeasureKind::Sum ? 32 : top_word_shift(measure);
    words.push_back(fmt::format("low(shr64({}, {}u))", code.value, shift));
  }
  if (measure.kind == MeasureKind::Min) {
    for (std::string& word : words) word = fmt::format("(~{})", word);
  }
  return words;
}

}  // namespace

RowRecord write_row_record(KernelWriter& out, ScanWriter& scan,
                           const physical::GroupProgram& program) {
  RowRecord row;
  std::vector<std::string> conditions;
  for (const ExprPtr& condition : program.conditions) {
    const Value truth = scan.value(*condition);
    conditions.push_back(out.let("bool", truth.is_true()));
    row.error = out.let("bool", either(row.error, truth.error));
  }
  std::vector<Code>& codes = row.operands;
  codes.reserve(program.operands.size());
  for (const physical::Operand& operand : program.operands) codes.push_back(scan.code(operand));

  for (const Measure& measure : program.measures) {
    std::string counts = measure.condition ? conditions[*measure.condition] : "true";
    Words words = {"1u"};
    if (measure.operand) {
      const Code& code = codes[*measure.operand];
      row.error = out.let("bool", either(row.error, both(counts, code.error)));
      counts = out.let("bool", both(counts, negated(code.null)));
      words = write_addend(out, measure, program, codes);
    }
    for (std::string& word : words) word = out.let("u32", choose(counts, word, "0u"));
    row.record.push_back(std::move(words));
  }
  return row;
}

}  // namespace sluice::gpu
