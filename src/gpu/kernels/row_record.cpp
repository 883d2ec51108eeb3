#include "gpu/kernels/row_record.h"

#include "gpu/kernels/float_digits.h"

namespace sluice::gpu {
namespace {

using physical::Measure;
using physical::MeasureKind;
using Words = std::vector<std::string>;

Words write_addend(KernelWriter& out, const Measure& measure, const physical::GroupProgram& program,
                   std::span<const Code> codes) {
  if (measure.kind <= MeasureKind::Distinct) return {"1u"};
  const size_t operand = measure.operand.value_or(0);
  const auto float_at = [&](size_t index) {
    return FloatCode{program.operands[index].encoding, codes[index]};
  };
  if (measure.kind == MeasureKind::NonFinite)
    return {write_non_finite_flag(out, float_at(operand))};
  if (measure.kind == MeasureKind::FloatSum || measure.second) {
    Words digits = measure.second
                       ? write_product_digits(out, float_at(operand), float_at(*measure.second),
                                              measure.low, measure.digits())
                       : write_float_digits(out, float_at(operand), measure.low, measure.digits());
    digits.back() = fmt::format("({} ^ 0x80000000u)", digits.back());
    return digits;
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
