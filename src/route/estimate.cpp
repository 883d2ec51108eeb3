#include "route/estimate.h"

#include <algorithm>

namespace sluice::route {
namespace {

// For a predicate that statistics say nothing about.
constexpr double kUnknownShare = 1.0 / 3;

double null_share(const Column& column) {
  return static_cast<double>(column.nulls()) / column.rows();
}

// Of the values, interpolating within each bucket.
double share_between(const Distribution& distribution, u64 low, u64 high) {
  const auto& bounds = distribution.quantiles;
  double buckets = 0;
  for (size_t i = 0; i + 1 < bounds.size(); ++i) {
    const u64 from = std::max(low, bounds[i]);
    const u64 to = std::min(high, bounds[i + 1]);
    if (from > to) continue;
    buckets +=
        (static_cast<double>(to - from) + 1) / (static_cast<double>(bounds[i + 1] - bounds[i]) + 1);
  }
  return buckets / Distribution::kBuckets;
}

// Of all rows: its known frequency, or an equal part of what the frequent values leave.
double share_of_code(const Distribution& distribution, double values_share, u64 code) {
  double rest = values_share;
  for (const auto& frequent : distribution.frequent) {
    if (frequent.code == code) return frequent.share;
    rest -= frequent.share;
  }
  const u64 others = distribution.distinct - distribution.frequent.size();
  return others == 0 ? 0 : std::max(rest, 0.0) / static_cast<double>(others);
}

class Estimator {
 public:
  Estimator(const plan::Scan& scan, Workers& workers) : scan_(scan), workers_(workers) {}

  [[nodiscard]] double density() const {
    double share = 1;
    for (const ExprPtr& filter : scan_.filters) share *= true_share(*filter);
    return share;
  }

  [[nodiscard]] double distinct(const plan::Operand& key) const {
    std::vector<size_t> leaves;
    collect_inputs(key.expr, leaves);
    double product = 1;
    for (const size_t leaf : leaves) {
      const Column& column = *scan_.leaves[leaf].column;
      product *= static_cast<double>(column.distribution(workers_).distinct +
                                     (column.nulls() != 0 ? 1 : 0));
      product = std::min<double>(product, scan_.rows);
    }
    return std::min(product, static_cast<double>(key.encoding.last_code()) + 1);
  }

  [[nodiscard]] double hottest_share(const plan::Operand& key) const {
    if (!key.leaf || scan_.leaves[*key.leaf].lookup) return 1;
    const Column& column = *scan_.leaves[*key.leaf].column;
    const auto& frequent = column.distribution(workers_).frequent;
    return std::max(null_share(column), frequent.empty() ? 0 : frequent.front().share);
  }

 private:
  [[nodiscard]] double true_share(const Expr& predicate) const {
    if (predicate.op == Op::Input) return leaf_share(scan_.leaves[predicate.index]);
    if (predicate.op == Op::Not) return 1 - true_share(*predicate.args[0]);
    if (predicate.op == Op::Constant) {
      return predicate.values->valid(0) && predicate.values->integer(0) != 0 ? 1 : 0;
    }
    if (predicate.op != Op::And && predicate.op != Op::Or) return kUnknownShare;
    double share = predicate.op == Op::And ? 1 : 0;
    for (const ExprPtr& arg : predicate.args) {
      const double own = true_share(*arg);
      share = predicate.op == Op::And ? share * own : share + own - (share * own);
    }
    return share;
  }

  [[nodiscard]] double leaf_share(const plan::Leaf& leaf) const {
    const Distribution& distribution = leaf.column->distribution(workers_);
    const double nulls = null_share(*leaf.column);
    if (leaf.range) {
      const plan::CodeRange& range = *leaf.range;
      const double inside = range.span == 0 ? share_of_code(distribution, 1 - nulls, range.low)
                                            : (1 - nulls) * share_between(distribution, range.low,
                                                                          range.low + range.span);
      const double values = range.outside ? 1 - nulls - inside : inside;
      return std::clamp(values + (range.on_null == true ? nulls : 0), 0.0, 1.0);
    }
    // The quantiles serve as a sample.
    const auto holds = std::ranges::count_if(distribution.quantiles, [&](u64 code) {
      if (leaf.lookup) code = leaf.lookup->codes[leaf.lookup->piece_of(code)];
      return code <= leaf.encoding.max_code && leaf.encoding.ordinal(code) != 0;
    });
    return (1 - nulls) * static_cast<double>(holds) / (Distribution::kBuckets + 1);
  }

  const plan::Scan& scan_;
  Workers& workers_;
};

}  // namespace

plan::Estimate estimate(const plan::GroupProgram& program, Workers& workers) {
  const Estimator estimator(program.scan, workers);
  plan::Estimate result{.density = estimator.density()};
  const double live_rows = std::max(1.0, result.density * program.scan.rows);
  for (const plan::Operand& key : program.keys) {
    result.groups = std::min(result.groups * estimator.distinct(key), live_rows);
    result.hottest_share = std::min(result.hottest_share, estimator.hottest_share(key));
  }
  return result;
}

plan::Estimate estimate(const plan::SelectProgram& program, Workers& workers) {
  return {.density = Estimator(program.scan, workers).density()};
}

}  // namespace sluice::route
