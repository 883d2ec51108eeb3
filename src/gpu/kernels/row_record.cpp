#include "gpu/kernels/row_record.h"

namespace sluice::gpu {
namespace {

using plan::Measure;
using plan::MeasureKind;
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

// A negative value's digits are complemented, with a carry that runs up through the zero ones.
Words write_float_digits(KernelWriter& out, const Measure& measure, const FloatParts& parts) {
  const std::string mantissa = out.let("w64", choose(parts.finite, parts.mantissa, "widen(0u)"));
  const std::string shift =
      out.let("i32", fmt::format("i32({}) - i32({})", parts.exponent,
                                 out.parameter(static_cast<u32>(parts.bias + measure.low))));
  const std::string flip = out.let("u32", choose(parts.negative, "0xffffffffu", "0u"));
  std::string carry = parts.negative;
  Words digits;
  for (int digit = 0; digit < measure.digits(); ++digit) {
    const std::string window =
        out.let("u32", fmt::format("low(shift_by({}, {} - {}))", mantissa, shift, 32 * digit));
    digits.push_back(fmt::format("(({} ^ {}) + u32({}))", window, flip, carry));
    carry = out.let("bool", fmt::format("{} && {} == 0u", carry, window));
  }
  digits.back() = fmt::format("({} ^ 0x80000000u)", digits.back());
  return digits;
}

std::string non_finite_flags(const FloatParts& parts) {
  const auto flag = [](u32 value) { return fmt::format("{}u", value); };
  const std::string infinite =
      fmt::format("equal64({}, {})", parts.mantissa, wide_literal(i64{1} << parts.fraction_bits));
  const std::string infinity =
      choose(parts.negative, flag(plan::kSawMinusInfinity), flag(plan::kSawInfinity));
  return choose(parts.finite, "0u", choose(infinite, infinity, flag(plan::kSawNaN)));
}

Words write_addend(KernelWriter& out, const Measure& measure, const Encoding& encoding,
                   const Code& code) {
  if (measure.kind == MeasureKind::Count) return {"1u"};
  if (measure.kind == MeasureKind::FloatSum) {
    return write_float_digits(out, measure, write_float_parts(out, encoding, code));
  }
  if (measure.kind == MeasureKind::NonFinite)
    return {non_finite_flags(write_float_parts(out, encoding, code))};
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

RowRecord write_row_record(KernelWriter& out, ScanWriter& scan, const plan::GroupProgram& program) {
  RowRecord row;
  std::vector<std::string> conditions;
  for (const ExprPtr& condition : program.conditions) {
    const Value truth = scan.value(*condition);
    conditions.push_back(out.let("bool", truth.is_true()));
    row.error = out.let("bool", either(row.error, truth.error));
  }
  std::vector<Code> codes;
  codes.reserve(program.operands.size());
  for (const plan::Operand& operand : program.operands) codes.push_back(scan.code(operand));

  for (const Measure& measure : program.measures) {
    std::string counts = measure.condition ? conditions[*measure.condition] : "true";
    Words words = {"1u"};
    if (measure.operand) {
      const Code& code = codes[*measure.operand];
      row.error = out.let("bool", either(row.error, both(counts, code.error)));
      counts = out.let("bool", both(counts, negated(code.null)));
      words = write_addend(out, measure, program.operands[*measure.operand].encoding, code);
    }
    for (std::string& word : words) word = out.let("u32", choose(counts, word, "0u"));
    row.record.push_back(std::move(words));
  }
  return row;
}

}  // namespace sluice::gpu
