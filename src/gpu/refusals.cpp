#include "gpu/refusals.h"

#include "gpu/kernels/operators.h"

namespace sluice::gpu {
namespace {

struct Judge {
  Judge(const physical::Scan& scan, const Limits& limits) : scan(scan), limits(limits) {
    for (const ExprPtr& filter : scan.filters) visit(*filter);
  }

  void visit(const Expr& expr) {
    if (expr.args.empty()) return;
    for (const ExprPtr& arg : expr.args) visit(*arg);
    try {
      std::vector<Value> args;
      for (const ExprPtr& arg : expr.args) {
        args.push_back({.type = arg->type, .value = "x", .bounds = scan.bounds_of(*arg)});
        require_kernel_value(arg->type, args.back().bounds);
      }
      KernelWriter out(kLeastThreads, limits);
      std::ignore = write_operator(out, expr, args);
    } catch (Refusal& refusal) {
      refusal.culprit = scan.source_of(expr);
      refusals.push_back(std::move(refusal));
    }
  }

  const physical::Scan& scan;
  const Limits& limits;
  std::vector<Refusal> refusals;
};

}  // namespace

std::vector<Refusal> every_refusal(const physical::GroupProgram& program, const Limits& limits) {
  Judge judge(program.scan, limits);
  for (const physical::Operand& key : program.keys) judge.visit(*key.expr);
  for (const ExprPtr& condition : program.conditions) judge.visit(*condition);
  for (const physical::Operand& operand : program.operands) judge.visit(*operand.expr);
  return std::move(judge.refusals);
}

std::vector<Refusal> every_refusal(const physical::SelectProgram& program, const Limits& limits) {
  Judge judge(program.scan, limits);
  for (const physical::RankPart& part : program.rank) judge.visit(*part.operand.expr);
  return std::move(judge.refusals);
}

}  // namespace sluice::gpu
