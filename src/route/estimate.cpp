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

// Of all rows: those whose code is a value's, from `low` to `high`.
double share_of_codes(const Column& column, const Distribution& distribution, u64 low, u64 high) {
  const double values = 1 - null_share(column);
  return low == high ? share_of_code(distribution, values, low)
                     : values * share_between(distribution, low, high);
}

bool is_true(const plan::Leaf& leaf, u64 result) {
  return result <= leaf.encoding.max_code && leaf.encoding.ordinal(result) != 0;
}

// A lookup that holds for few pieces, as an IN list does, would slip between the quantiles.
std::optional<double> share_of_few_pieces(const plan::Leaf& leaf,
                                          const Distribution& distribution) {
  const auto& [edges, results, error_code] = *leaf.lookup;
  const Encoding& encoding = leaf.column->encoding();
  double share = 0;
  size_t pieces = 0;
  for (size_t piece = 0; piece < results.size(); ++piece) {
    if (!is_true(leaf, results[piece])) continue;
    if (++pieces > Distribution::kBuckets) return std::nullopt;
    const u64 low = edges.empty() ? piece : edges[piece];
    u64 high = low;
    if (!edges.empty()) high = piece + 1 < edges.size() ? edges[piece + 1] - 1 : encoding.max_code;
    share += low == encoding.null_code ? null_share(*leaf.column)
                                       : share_of_codes(*leaf.column, distribution, low, high);
  }
  return std::min(share, 1.0);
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
    if (predicate.op == Op::IsNull && !scan_.facts_of(*predicate.args[0]).nullable) return 0;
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
      const double inside =
          share_of_codes(*leaf.column, distribution, range.low, range.low + range.span);
      const double values = range.outside ? 1 - nulls - inside : inside;
      return std::clamp(values + (range.on_null == true ? nulls : 0), 0.0, 1.0);
    }
    if (const auto share = leaf.lookup ? share_of_few_pieces(leaf, distribution) : std::nullopt) {
      return *share;
    }
    // The quantiles serve as a sample.
    const auto holds = std::ranges::count_if(distribution.quantiles, [&](u64 code) {
      return is_true(leaf, leaf.lookup ? leaf.lookup->codes[leaf.lookup->piece_of(code)] : code);
    });
    return (1 - nulls) * static_cast<double>(holds) / (Distribution::kBuckets + 1);
  }

  const plan::Scan& scan_;
  Workers& workers_;
};

std::vector<ColumnPtr> key_columns(const plan::GroupProgram& program) {
  std::vector<size_t> leaves;
  for (const plan::Operand& key : program.keys) collect_inputs(key.expr, leaves);
  std::vector<ColumnPtr> columns;
  for (const size_t leaf : leaves) {
    const ColumnPtr& column = program.scan.leaves[leaf].column;
    if (std::ranges::find(columns, column) == columns.end()) columns.push_back(column);
  }
  return columns;
}

}  // namespace

plan::Estimate estimate(const plan::GroupProgram& program, Workers& workers) {
  const Estimator estimator(program.scan, workers);
  plan::Estimate result{.density = estimator.density()};
  const double live_rows = std::max(1.0, result.density * program.scan.rows);
  for (const plan::Operand& key : program.keys) {
    result.groups = std::min(result.groups * estimator.distinct(key), live_rows);
    result.hottest_share = std::min(result.hottest_share, estimator.hottest_share(key));
  }
  const std::vector<ColumnPtr> columns = key_columns(program);
  if (columns.size() > 1) {
    result.groups =
        std::min(result.groups, columns[0]->combinations_with(std::span(columns).subspan(1)));
  }
  double run_ends = 0;
  for (const ColumnPtr& column : columns)
    run_ends += 1 / column->distribution(workers).mean_run_length;
  if (run_ends != 0) result.run_length = std::max(1.0, 1 / run_ends);
  return result;
}

plan::Estimate estimate(const plan::SelectProgram& program, Workers& workers) {
  return {.density = Estimator(program.scan, workers).density()};
}

}  // namespace sluice::route
