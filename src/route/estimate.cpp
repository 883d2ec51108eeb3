#include "route/estimate.h"

#include <algorithm>
#include <cmath>

namespace sluice::route {
namespace {

// For a predicate that statistics say nothing about.
constexpr double kUnknownShare = 1.0 / 3;

double null_share(const Column& column) {
  return static_cast<double>(column.nulls()) / column.rows();
}

// The share of a bucket that lies in its first `part` codes. It starts as dense as a bucket of
// `scale` codes, so it is even if that is its own width.
double share_within(double part, double width, double scale) {
  return part / (part + (scale * (1 - (part / width))));
}

// Of the values, interpolating within each bucket. An end bucket may hold a long tail, so it starts
// as dense as its neighbour and thins outwards.
double share_between(const Distribution& distribution, u64 low, u64 high) {
  constexpr size_t kLast = Distribution::kBuckets - 1;
  const auto& bounds = distribution.quantiles;
  const auto width_of = [&](size_t i) {
    return static_cast<double>(bounds[i + 1] - bounds[i]) + 1;
  };
  double buckets = 0;
  for (size_t i = 0; i + 1 < bounds.size(); ++i) {
    const u64 from = std::max(low, bounds[i]);
    const u64 to = std::min(high, bounds[i + 1]);
    if (from > to) continue;
    const double width = width_of(i);
    const double scale =
        i == 0 || i == kLast ? std::min(width, width_of(i == 0 ? 1 : i - 1)) : width;
    const auto before = static_cast<double>(i == 0 ? bounds[1] - to : from - bounds[i]);
    buckets += share_within(before + static_cast<double>(to - from) + 1, width, scale) -
               share_within(before, width, scale);
  }
  return buckets / Distribution::kBuckets;
}

// Of all rows: its known frequency, or an equal part of what the frequent values leave, or more
// where the histogram is dense.
double share_of_code(const Distribution& distribution, double values_share, u64 code) {
  double rest = values_share;
  for (const auto& frequent : distribution.frequent) {
    if (frequent.code == code) return frequent.share;
    rest -= frequent.share;
  }
  const u64 others = distribution.distinct - distribution.frequent.size();
  if (others == 0) return 0;
  const double share = std::max(rest / static_cast<double>(others),
                                values_share * share_between(distribution, code, code));
  return distribution.frequent.empty() ? share
                                       : std::min(share, distribution.frequent.back().share);
}

// Of all rows: those whose code is a value's, from `low` to `high`.
double share_of_codes(const Column& column, const Distribution& distribution, u64 low, u64 high) {
  const double values = 1 - null_share(column);
  return low == high ? share_of_code(distribution, values, low)
                     : values * share_between(distribution, low, high);
}

bool is_true(const physical::Leaf& leaf, u64 result) {
  return result <= leaf.encoding.max_code && leaf.encoding.ordinal(result) != 0;
}

// A lookup that holds for few pieces, as an IN list does, would slip between the quantiles.
std::optional<double> share_of_few_pieces(const physical::Leaf& leaf,
                                          const Distribution& distribution) {
  const auto& [edges, results, error_code] = *leaf.lookup;
  const Encoding& encoding = leaf.column->encoding();
  double share = 0;
  size_t pieces = 0;
  for (size_t piece = 0; piece < results.size(); ++piece) {
    if (!is_true(leaf, leaf.lookup->at(piece))) continue;
    if (++pieces > Distribution::kBuckets) return std::nullopt;
    const u64 low = edges.empty() ? piece : edges[piece];
    u64 high = low;
    if (!edges.empty()) high = piece + 1 < edges.size() ? edges[piece + 1] - 1 : encoding.max_code;
    share += low == encoding.null_code ? null_share(*leaf.column)
                                       : share_of_codes(*leaf.column, distribution, low, high);
  }
  return std::min(share, 1.0);
}

// Of all rows. Only the frequent values are known to have more rows than the rest.
double share_of_set(const physical::CodeSet& set, const Distribution& distribution,
                    double values_share) {
  double members = set.codes->count;
  double inside = 0;
  double rest = values_share;
  for (const auto& frequent : distribution.frequent) {
    rest -= frequent.share;
    if (!set.codes->has(static_cast<u32>(frequent.code))) continue;
    inside += frequent.share;
    --members;
  }
  const auto others = static_cast<double>(distribution.distinct - distribution.frequent.size());
  inside += rest * std::min(members / std::max(others, 1.0), 1.0);
  return std::clamp(set.outside ? values_share - inside : inside, 0.0, 1.0);
}

// Every code as likely as any other.
Distribution guess_distribution(const Column& column) {
  const u64 max_code = column.encoding().max_code;
  Distribution guess{.distinct = std::min<u64>(max_code, column.rows() - 1) + 1};
  guess.quantiles.reserve(Distribution::kBuckets + 1);
  for (size_t i = 0; i <= Distribution::kBuckets; ++i)
    guess.quantiles.push_back(static_cast<u64>(u128{max_code} * i / Distribution::kBuckets));
  return guess;
}

// The quantiles serve as a sample, and n of them in one bin have n - 1 buckets between them.
double fullest_bin(const physical::Lookup& lookup, const Distribution& distribution) {
  size_t longest = 0;
  size_t run = 0;
  std::optional<u64> last;
  for (const u64 code : distribution.quantiles) {
    const u64 bin = lookup.at(lookup.piece_of(code));
    run = std::exchange(last, bin) == bin ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  return static_cast<double>(longest) / Distribution::kBuckets;
}

class Estimator {
 public:
  Estimator(const physical::Scan& scan, Workers* workers) : scan_(scan), workers_(workers) {}

  [[nodiscard]] bool guessed() const { return guessed_; }

  [[nodiscard]] double density() {
    double share = 1;
    for (const ExprPtr& filter : scan_.filters) share *= shares(*filter).yes;
    return share;
  }

  [[nodiscard]] physical::Estimate of_groups(const physical::GroupProgram& program) {
    physical::Estimate result{.density = density()};
    const double rows = scan_.rows;
    for (const physical::Operand& key : program.keys) {
      result.groups = std::min(result.groups * distinct(key), rows);
      result.hottest_share = std::min(result.hottest_share, hottest_share(key));
    }
    const std::vector<ColumnPtr> columns = scan_.columns_of(program.keys);
    if (columns.size() > 1) {
      const Combinations sampled = combinations(columns);
      result.groups = std::min(result.groups, sampled.count);
      // A key that is computed may merge combinations.
      if (are_columns(program.keys))
        result.hottest_share = std::min(result.hottest_share, sampled.hottest_share);
    }
    if (const auto measured = hashed_groups(program, columns)) result.groups = *measured;
    result.hottest_share = std::max(result.hottest_share, 1 / result.groups);
    // A group is left if the filter keeps any of its rows.
    const double left = 1 - std::pow(1 - result.density, rows / result.groups);
    result.groups = std::max(1.0, result.groups * left);
    if (program.bitmap_filter) {
      result.density = program.bitmap_filter->rows / rows;
      result.groups = std::clamp<double>(program.bitmap_filter->rows, 1, result.groups);
    }

    double run_ends = 0;
    for (const ColumnPtr& column : columns) run_ends += 1 / distribution(*column).mean_run_length;
    if (run_ends != 0) result.run_length = std::max(1.0, 1 / run_ends);
    return result;
  }

 private:
  // A guess lasts until the next call.
  [[nodiscard]] const Distribution& distribution(const Column& column) {
    const Column& measured = column.measured();
    if (measured.remote() != nullptr) return guess_ = guess_distribution(column);
    if (workers_ != nullptr) return measured.distribution(*workers_);
    if (const Distribution* const known = measured.known_distribution()) return *known;
    guessed_ = true;
    return guess_ = guess_distribution(column);
  }

  [[nodiscard]] Combinations combinations(std::span<const ColumnPtr> columns) {
    if (workers_ != nullptr) return columns[0]->combinations_with(columns.subspan(1));
    const auto known = columns[0]->known_combinations_with(columns.subspan(1));
    guessed_ |= !known;
    return known.value_or(Combinations{static_cast<double>(scan_.rows), 1});
  }

  // A device's hash table is sized by this, and one that is too small costs another scan.
  [[nodiscard]] std::optional<double> hashed_groups(const physical::GroupProgram& program,
                                                    std::span<const ColumnPtr> columns) {
    constexpr u32 kSampleSuffices = u32{1} << 20;
    if (scan_.rows <= kSampleSuffices || program.slots(u64{1} << 26) || !are_columns(program.keys))
      return std::nullopt;
    const auto measured = columns[0]->cardinality_with(columns.subspan(1), workers_);
    guessed_ |= !measured;
    return measured;
  }

  [[nodiscard]] bool are_columns(std::span<const physical::Operand> keys) const {
    return std::ranges::all_of(keys, [this](const physical::Operand& key) {
      return key.leaf && !scan_.leaves[*key.leaf].lookup;
    });
  }

  [[nodiscard]] double distinct(const physical::Operand& key) {
    std::vector<size_t> leaves;
    collect_inputs(key.expr, leaves);
    double product = 1;
    for (const size_t leaf : leaves) {
      const Column& column = *scan_.leaves[leaf].column;
      product *= static_cast<double>(distribution(column).distinct + (column.nulls() != 0 ? 1 : 0));
      product = std::min<double>(product, scan_.rows);
    }
    return std::min(product, static_cast<double>(key.encoding.last_code()) + 1);
  }

  [[nodiscard]] double hottest_share(const physical::Operand& key) {
    if (!key.leaf) return 1;
    const physical::Leaf& leaf = scan_.leaves[*key.leaf];
    const Distribution& spread = distribution(*leaf.column);
    return std::max({null_share(*leaf.column),
                     spread.frequent.empty() ? 0 : spread.frequent.front().share,
                     leaf.lookup ? fullest_bin(*leaf.lookup, spread) : 0});
  }

  // Of rows for which a predicate is TRUE, and FALSE. It is NULL for the rest.
  struct Shares {
    double yes;
    double no;

    [[nodiscard]] Shares negated() const { return {no, yes}; }
  };

  [[nodiscard]] Shares shares(const Expr& predicate) {
    if (predicate.op == Op::Input) {
      const physical::Leaf& leaf = scan_.leaves[predicate.index];
      const double yes = leaf_share(leaf);
      return {yes, std::max(0.0, 1 - yes - (leaf.bounds.nullable ? null_share(*leaf.column) : 0))};
    }
    if (predicate.op == Op::Not) return shares(*predicate.args[0]).negated();
    if (predicate.op == Op::Constant) {
      if (!predicate.values->valid(0)) return {0, 0};
      return predicate.values->integer(0) != 0 ? Shares{1, 0} : Shares{0, 1};
    }
    if (predicate.op == Op::IsNull && !scan_.bounds_of(*predicate.args[0]).nullable) return {0, 1};
    if (predicate.op != Op::And && predicate.op != Op::Or)
      return {kUnknownShare, 1 - kUnknownShare};
    // OR is AND with everything negated.
    const bool is_and = predicate.op == Op::And;
    Shares all{1, 0};
    for (const ExprPtr& arg : predicate.args) {
      const Shares own = is_and ? shares(*arg) : shares(*arg).negated();
      all = {all.yes * own.yes, all.no + own.no - (all.no * own.no)};
    }
    return is_and ? all : all.negated();
  }

  [[nodiscard]] double leaf_share(const physical::Leaf& leaf) {
    const Distribution& distribution = this->distribution(*leaf.column);
    const double nulls = null_share(*leaf.column);
    if (leaf.set) return share_of_set(*leaf.set, distribution, 1 - nulls);
    if (leaf.range) {
      const physical::CodeRange& range = *leaf.range;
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
      return is_true(leaf, leaf.lookup ? leaf.lookup->at(leaf.lookup->piece_of(code)) : code);
    });
    return (1 - nulls) * static_cast<double>(holds) / (Distribution::kBuckets + 1);
  }

  const physical::Scan& scan_;
  Workers* workers_;
  Distribution guess_;
  bool guessed_ = false;
};

}  // namespace

Estimated estimate(const physical::GroupProgram& program, Workers* workers) {
  Estimator estimator(program.scan, workers);
  return {estimator.of_groups(program), estimator.guessed()};
}

Estimated estimate(const physical::SelectProgram& program, Workers* workers) {
  Estimator estimator(program.scan, workers);
  return {{.density = estimator.density()}, estimator.guessed()};
}

}  // namespace sluice::route
