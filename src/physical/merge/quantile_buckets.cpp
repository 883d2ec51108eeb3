#include "physical/merge/quantile_buckets.h"

#include <numeric>

#include "function/evaluate.h"

namespace sluice::physical {
namespace {

constexpr u32 kSampledRowGroups = 3;
constexpr size_t kSampledValues = 1024;

std::vector<u64> edges_of(const Column& column, u64 buckets, Workers& workers) {
  const std::vector<u64>& quantiles = column.distribution(workers).quantiles;
  std::vector<u64> edges{0};
  for (u64 bucket = 1; bucket < buckets && !quantiles.empty(); ++bucket) {
    const u64 place = bucket * Distribution::kBuckets;
    const auto at = static_cast<size_t>(place / buckets);
    const u64 edge =
        quantiles[at] + ((quantiles[at + 1] - quantiles[at]) / buckets * (place % buckets));
    if (edge > edges.back()) edges.push_back(edge);
  }
  if (const auto null = column.encoding().null_code) edges.push_back(*null);
  return edges;
}

Operand add_bucket_leaf(Scan& scan, size_t value_leaf, std::vector<u64> edges) {
  Buffer<u64> numbers(edges.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  Leaf leaf = scan.leaves[value_leaf];
  leaf.encoding = {.type = TypeId::Integer, .max_code = edges.size() - 1};
  leaf.bounds = {.range = {0, leaf.encoding.max_code}};
  Codes codes(leaf.encoding.width(), static_cast<u32>(numbers.size()));
  codes.write(0, numbers);
  leaf.lookup = std::make_shared<Lookup>(Lookup{std::move(edges), std::move(codes)});
  scan.leaves.push_back(leaf);
  const size_t index = scan.leaves.size() - 1;
  return {make_input(index, TypeId::Integer), index, leaf.encoding, leaf.bounds};
}

ExprPtr as_double(const ExprPtr& number) {
  return number->type.id == TypeId::Double ? number : make_call(Op::Cast, TypeId::Double, {number});
}

// The finite values of evenly spaced rows, ascending.
std::vector<double> sorted_values(const Groups& sample, const Encoding& encoding) {
  if (sample.count == 0) return {};
  const u64 step = 1 + (std::reduce(sample.rows().begin(), sample.rows().end()) / kSampledValues);
  Buffer<u64> codes;
  u64 rows = 0;
  for (size_t group = 0; group < sample.count; ++group) {
    rows += sample.rows()[group];
    while (codes.size() * step < rows) codes.push_back(sample.keys[0][group]);
  }
  Batch batch{.rows = codes.size()};
  batch.columns.push_back(encoding.decode(codes));
  const Vector reals = evaluate(*as_double(make_input(0, encoding.type)), batch);
  std::vector<double> values;
  for (size_t row = 0; row < reals.size(); ++row) {
    const double value = reals.values<double>()[row];
    if (reals.valid(row) && std::isfinite(value)) values.push_back(value);
  }
  std::ranges::sort(values);
  return values;
}

// Each step keeps the order of values even as it rounds, and NaN is the greatest. Buckets widen
// with the square of their distance from the middle, so far groups and long tails still get some.
ExprPtr bucket_of(const ExprPtr& value, double middle, double spread, double half) {
  const auto real = [](double own) { return make_constant(Vector::of_real(TypeId::Double, own)); };
  const auto call = [](Op op, ExprPtr left, ExprPtr right) {
    return make_call(op, TypeId::Double, {std::move(left), std::move(right)});
  };
  const ExprPtr offset = call(Op::Subtract, as_double(value), real(middle));
  const ExprPtr distance =
      call(Op::Least, make_call(Op::Abs, TypeId::Double, {offset}), real(4 * half * spread));
  // From under `half` at the middle, down to a quarter.
  const ExprPtr nearness =
      call(Op::Divide, real((half - 1) * spread), call(Op::Add, distance, real(spread)));
  const ExprPtr is_below = make_call(Op::Less, TypeId::Boolean, {offset, real(0)});
  return make_call(Op::Case, TypeId::Double,
                   {is_below, nearness, call(Op::Subtract, real((2 * half) - 1), nearness)});
}

}  // namespace

bool has_stored_values(const GroupProgram& by_value) {
  const std::optional<size_t> leaf = by_value.keys.back().leaf;
  return leaf && !by_value.scan.leaves[*leaf].lookup;
}

bool has_computed_numbers(const GroupProgram& by_value) {
  // Within these, the cast to DOUBLE is one division.
  constexpr Interval kExact{-(i128{1} << 53), i128{1} << 53};
  const Operand& value = by_value.keys.back();
  const Type type = value.encoding.type;
  return !value.encoding.dictionary && by_value.scan.group_count() > 4 * kSampledRowGroups &&
         (type.is_real() || (type.is_numeric() && kExact.contains(value.bounds.range)));
}

GroupProgram by_stored_buckets(GroupProgram by_value, u64 buckets, Workers& workers) {
  Operand& last = by_value.keys.back();
  const Column& column = *by_value.scan.leaves[last.leaf.value()].column;
  last = add_bucket_leaf(by_value.scan, last.leaf.value(), edges_of(column, buckets, workers));
  return by_value;
}

GroupProgram by_computed_buckets(GroupProgram by_value, u64 buckets, double fraction,
                                 const Groups& sample) {
  constexpr double kNear = 0.15;
  Operand& last = by_value.keys.back();
  const std::vector<double> values = sorted_values(sample, last.encoding);
  const auto at = [&](double place) {
    const double last_index = static_cast<double>(values.size()) - 1;
    return values.empty() ? 0
                          : values[static_cast<size_t>(std::clamp(place, 0.01, 0.99) * last_index)];
  };
  const double width = at(fraction + kNear) - at(fraction - kNear);
  const double spread = width > 0 ? std::clamp(width, 1e-290, 1e290) : 1;
  ExprPtr bucket = bucket_of(last.expr, at(fraction), spread, static_cast<double>(buckets) / 2);
  bucket = make_call(Op::Cast, TypeId::Integer, {bucket});
  Encoding encoding{.type = TypeId::Integer, .max_code = buckets - 1};
  if (last.encoding.null_code) {
    encoding.null_code = buckets;
    bucket = make_call(Op::Case, TypeId::Integer,
                       {make_call(Op::IsNull, TypeId::Boolean, {last.expr}),
                        make_constant(Vector::nulls(TypeId::Integer, 1)), bucket});
  }
  const ValueBounds bounds{.range = {0, encoding.max_code},
                           .nullable = last.encoding.null_code.has_value(),
                           .can_fail = last.bounds.can_fail};
  last = {.expr = std::move(bucket), .encoding = std::move(encoding), .bounds = bounds};
  return by_value;
}

GroupProgram sample_of(GroupProgram by_value) {
  Scan& scan = by_value.scan;
  std::vector<u32> spaced;
  for (u32 index = 0; index < kSampledRowGroups; ++index)
    spaced.push_back(
        scan.group_at(((2 * index) + 1) * scan.group_count() / (2 * kSampledRowGroups)));
  scan.row_groups = std::move(spaced);
  by_value.keys.erase(by_value.keys.begin(), by_value.keys.end() - 1);
  return by_value;
}

}  // namespace sluice::physical
