#include "cpu/polynomial.h"

namespace sluice::cpu {
namespace {

using Step = Polynomial::Step;

bool is_exact(Type type) { return type.is_numeric() && !type.is_real(); }

std::optional<u64> constant_of(const Expr& expr) {
  if (expr.op != Op::Constant || !expr.values->valid(0)) return std::nullopt;
  return static_cast<u64>(expr.values->integer(0));
}

class Compiler {
 public:
  explicit Compiler(const physical::Scan& scan) : scan_(scan) {}

  bool add(const Expr& expr) {
    if (!is_exact(expr.type)) return false;
    switch (expr.op) {
      case Op::Input: return add_leaf(expr.index);
      case Op::Negate: return add(*expr.args[0]) && then(0, ~u64{0});
      case Op::Cast: {
        const int digits = expr.type.scale - expr.args[0]->type.scale;
        return digits >= 0 && add(*expr.args[0]) && then(0, static_cast<u64>(power_of_ten(digits)));
      }
      case Op::Add:
      case Op::Subtract:
      case Op::Multiply: return add_binary(expr.op, *expr.args[0], *expr.args[1]);
      default: return false;
    }
  }

  bool then(u64 offset, u64 factor) {
    Step& last = steps.back();
    last.offset = offset + (factor * last.offset);
    last.factor *= factor;
    return true;
  }

  std::vector<Step> steps;

 private:
  bool add_leaf(size_t index) {
    const physical::Leaf& leaf = scan_.leaves[index];
    if (leaf.is_test() || leaf.encoding.dictionary) return false;
    steps.push_back(
        {Step::Kind::Leaf, index, static_cast<u64>(leaf.encoding.base), leaf.encoding.stride});
    return true;
  }

  bool add_binary(Op op, const Expr& left, const Expr& right) {
    if (!is_exact(left.type) || !is_exact(right.type)) return false;
    const u64 sign = op == Op::Subtract ? ~u64{0} : 1;
    if (const auto constant = constant_of(right))
      return add(left) && (op == Op::Multiply ? then(0, *constant) : then(sign * *constant, 1));
    if (const auto constant = constant_of(left))
      return add(right) && (op == Op::Multiply ? then(0, *constant) : then(*constant, sign));
    if (!add(left) || !add(right)) return false;
    then(0, sign);
    steps.push_back({op == Op::Multiply ? Step::Kind::Multiply : Step::Kind::Add});
    return true;
  }

  const physical::Scan& scan_;
};

}  // namespace

std::optional<Polynomial> Polynomial::of(const physical::Operand& operand,
                                         const physical::Scan& scan) {
  Compiler compiler(scan);
  if (operand.leaf || operand.bounds.can_fail || operand.encoding.dictionary ||
      !compiler.add(*operand.expr))
    return std::nullopt;
  compiler.then(-static_cast<u64>(operand.encoding.base), 1);
  return Polynomial{std::move(compiler.steps)};
}

}  // namespace sluice::cpu
