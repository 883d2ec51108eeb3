#include "route/workload.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace sluice::route {
namespace {

class WorkloadBuilder {
 public:
  WorkloadBuilder(const physical::Scan& scan, Workload::Kind kind,
                  const physical::Estimate& estimate)
      : work{.kind = kind, .estimate = estimate, .filtered = !scan.filters.empty()}, scan_(scan) {
    work.rows = scan.rows_read();
    work.live_rows = std::min(work.rows, estimate.density * scan.rows);
    mix(static_cast<u64>(kind));
    for (const ExprPtr& filter : scan.filters) add(*filter, work.filter);
  }

  void add(const Expr& expr, Workload::RowWork& to) {
    mix(static_cast<u64>(expr.op));
    if (expr.op == Op::Call) mix(expr.index);
    if (expr.op == Op::Input) add_leaf(scan_.leaves[expr.index], to);
    // AND and OR mostly combine masks, for next to nothing.
    if (!expr.args.empty() && expr.op != Op::And && expr.op != Op::Or) ++to.operators;
    for (const ExprPtr& arg : expr.args) add(*arg, to);
  }

  void mix(u64 value) { work.shape = std::rotl((work.shape + value + 1) * 0x9e3779b97f4a7c15, 31); }

  [[nodiscard]] Workload finish() {
    const physical::Estimate& estimate = work.estimate;
    for (const double size : {work.rows, work.rows_out}) mix_size(size, 1);
    mix_size(std::min(work.rows / (work.live_rows + 1), 256.0), 2);
    mix_size(1 / estimate.hottest_share, 4);
    mix_size(estimate.run_length, 4);
    return work;
  }

  Workload work;

 private:
  // Sizes within the same few powers of two are one shape.
  void mix_size(double size, int powers) {
    mix(static_cast<u64>(std::ilogb(std::max(size, 1.0)) / powers));
  }

  void add_leaf(const physical::Leaf& leaf, Workload::RowWork& to) {
    const Column* const column = leaf.column.get();
    mix(column->codes().width() + (leaf.lookup ? 16 : 0) + (leaf.set ? 32 : 0));
    if (leaf.set) ++to.lookups;
    if (leaf.lookup) {
      to.lookups += 1 + static_cast<double>(std::bit_width(leaf.lookup->edges.size()));
      work.table_entries += static_cast<double>(leaf.lookup->codes.size());
    }
    if (!columns_.insert(column).second) return;
    to.bytes += column->codes().width();
  }

  const physical::Scan& scan_;
  std::set<const Column*> columns_;
};

}  // namespace

Workload workload_of(const physical::GroupProgram& program, const physical::Estimate& estimate) {
  WorkloadBuilder builder(program.scan,
                          program.keys.empty() ? Workload::Kind::Reduce : Workload::Kind::Group,
                          estimate);
  Workload& work = builder.work;
  for (const physical::Operand& key : program.keys) builder.add(*key.expr, work.payload);
  for (const ExprPtr& condition : program.conditions) builder.add(*condition, work.payload);
  for (const physical::Operand& operand : program.operands)
    builder.add(*operand.expr, work.payload);
  for (const physical::Measure& measure : program.measures) {
    builder.mix(static_cast<u64>(measure.kind));
    work.words += measure.digits() * static_cast<double>(measure.places);
    if (measure.kind == physical::MeasureKind::FloatSum) ++work.payload.operators;
    if (measure.kind == physical::MeasureKind::FloatProduct) work.payload.operators += 2;
    if (measure.kind == physical::MeasureKind::Distinct) ++work.pair_sets;
  }
  work.keys = static_cast<double>(program.keys.size());
  work.rows_out = estimate.groups;
  return builder.finish();
}

Workload workload_of(const physical::SelectProgram& program, const physical::Estimate& estimate) {
  WorkloadBuilder builder(
      program.scan, program.rank.empty() ? Workload::Kind::Select : Workload::Kind::TopK, estimate);
  Workload& work = builder.work;
  for (const physical::RankPart& part : program.rank) builder.add(*part.operand.expr, work.payload);
  work.keys = static_cast<double>(program.rank.size());
  work.rows_out = std::min<double>(work.live_rows, program.limit.value_or(program.scan.rows));
  return builder.finish();
}

}  // namespace sluice::route
