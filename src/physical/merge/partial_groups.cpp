// A merger's state as a table, so that it can go on in another process. docs/scaling.md lists the
// columns.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <numeric>

#include "base/error.h"
#include "physical/merge/merger.h"

namespace sluice::physical {
namespace {

constexpr const char* kIsPair = "is_pair";

std::string key_name(size_t key) { return fmt::format("key{}", key); }
std::string prefix_of(size_t aggregate) { return fmt::format("aggregate{}.", aggregate); }

template <typename Integers>
Vector big_integers(const Integers& integers) {
  Vector values(TypeId::BigInt, integers.size());
  std::ranges::copy(integers, values.values<i64>().begin());
  return values;
}

// The sum of the words times two to their exponents. Only the last word has a sign.
void add_sum_words(const Wire& in, const std::string& prefix, std::span<const u32> targets,
                   ExactSums& sums) {
  constexpr int kFarthestExponent = 2304;
  std::vector<std::pair<int, std::span<const i64>>> words;
  for (size_t column = 0; column < in.schema.size(); ++column) {
    const std::string& name = in.schema[column].name;
    if (!name.starts_with(prefix)) continue;
    int exponent = kFarthestExponent + 1;
    std::from_chars(name.data() + prefix.size(), name.data() + name.size(), exponent);
    if (std::abs(exponent) > kFarthestExponent || in.schema[column].type != TypeId::BigInt)
      fail(ErrorKind::Data, "a partial result has the unknown column \"{}\"", name);
    words.emplace_back(exponent, in.batch.columns[column].values<i64>());
  }
  for (const auto& [exponent, own] : words) {
    const bool is_last = exponent == words.back().first;
    sums.cover(exponent, exponent + 64);
    for (size_t row = 0; row < own.size(); ++row)
      sums.add(targets[row], is_last ? i128{own[row]} : i128{static_cast<u64>(own[row])}, exponent);
  }
}

}  // namespace

Batch Accumulator::take_pairs(bool settles_distinct) {
  if (bags_) {
    return {bags_->groups.size(),
            {big_integers(bags_->groups), std::move(bags_->values), big_integers(bags_->times)}};
  }
  if (!seen_ || settles_distinct) return {};
  const Batch all = std::move(*seen_).take_rows();
  Buffer<u32> rows;
  for (u32 row = 0; row < all.rows; ++row) {
    if (all.columns[1].valid(row)) rows.push_back(row);
  }
  return {rows.size(), {all.columns[0].take(rows), all.columns[1].take(rows)}};
}

void Accumulator::write_state(const std::string& prefix, Wire& out) && {
  resize(out.batch.rows);
  if (aggregate_.is_arg_extreme()) out.add(prefix + "second", std::move(seconds_));
  if (is_extreme()) return out.add(prefix + "extreme", std::move(extremes_));
  out.add(prefix + "count", big_integers(counts_));
  if (!is_sum()) return;
  out.add(prefix + "non_finite", big_integers(non_finite_));
  for (const auto& [exponent, words] : sums_.significant_words())
    out.add(fmt::format("{}sum@{}", prefix, exponent), big_integers(words));
}

void Accumulator::add_state(const std::string& prefix, const Wire& in,
                            std::span<const u32> targets) {
  if (aggregate_.is_arg_extreme()) {
    return add_by_second(in.get(prefix + "extreme", aggregate_.type),
                         in.get(prefix + "second", seconds_.type()), targets);
  }
  if (is_extreme()) return add_extremes(in.get(prefix + "extreme", aggregate_.type), targets);
  if (bags_ && !seen_) {
    const Vector given = in.get(prefix + "times", TypeId::BigInt);
    const Buffer<u64> times(given.values<i64>().begin(), given.values<i64>().end());
    return add_values(in.get(prefix + "item", aggregate_.argument->type), targets, times);
  }
  if (const std::string name = prefix + (bags_ ? "item" : "value");
      bags_ || (seen_ && in.has(name))) {
    const Vector values = in.get(name, aggregate_.argument->type);
    return add_values(values, targets, first_sightings(values, targets, false));
  }
  seen_.reset();  // DISTINCT values that were settled stay so.
  const Vector counts = in.get(prefix + "count", TypeId::BigInt);
  for (size_t row = 0; row < targets.size(); ++row)
    counts_[targets[row]] += counts.values<i64>()[row];
  if (!is_sum()) return;
  const Vector flags = in.get(prefix + "non_finite", TypeId::BigInt);
  for (size_t row = 0; row < targets.size(); ++row)
    non_finite_[targets[row]] |= static_cast<u8>(flags.values<i64>()[row]);
  add_sum_words(in, prefix + "sum@", targets, sums_);
}

Wire Merger::to_partial(bool settles_distinct) && {
  const Batch keys = std::move(index_).take_rows();
  Buffer<u32> groups(key_types_.empty() ? 1 : keys.rows);
  std::iota(groups.begin(), groups.end(), 0);
  CountedVector<u8> is_pair(groups.size(), 0);
  std::vector<std::vector<Vector>> carried(accumulators_.size());
  for (size_t index = 0; index < accumulators_.size(); ++index) {
    const Batch pairs = accumulators_[index].take_pairs(settles_distinct);
    if (pairs.columns.empty()) continue;
    for (const Vector& column : std::span(pairs.columns).subspan(1))
      carried[index].emplace_back(Vector::nulls(column.type(), groups.size())).append(column);
    for (const i64 group : pairs.columns[0].values<i64>())
      groups.push_back(static_cast<u32>(group));
  }
  is_pair.resize(groups.size(), 1);

  Wire out{.batch = {.rows = groups.size()}};
  out.add(kIsPair, big_integers(is_pair));
  for (size_t key = 0; key < keys.columns.size(); ++key)
    out.add(key_name(key), keys.columns[key].take(groups));
  for (size_t index = 0; index < accumulators_.size(); ++index) {
    const std::string prefix = prefix_of(index);
    std::vector<Vector>& own = carried[index];
    for (Vector& column : own)
      column.append(Vector::nulls(column.type(), groups.size() - column.size()));
    if (own.empty()) {
      std::move(accumulators_[index]).write_state(prefix, out);
    } else if (own.size() == 1) {
      out.add(prefix + "value", std::move(own[0]));
    } else {
      out.add(prefix + "item", std::move(own[0]));
      out.add(prefix + "times", std::move(own[1]));
    }
  }
  return out;
}

void Merger::add(const Wire& partial) {
  Batch keys{.rows = partial.batch.rows};
  if (keys.rows == 0) return;
  for (size_t key = 0; key < key_types_.size(); ++key)
    keys.columns.push_back(partial.get(key_name(key), key_types_[key]));
  const Buffer<u32> targets =
      key_types_.empty() ? Buffer<u32>(keys.rows, 0) : index_.insert(std::move(keys), false);
  for (size_t index = 0; index < accumulators_.size(); ++index) {
    accumulators_[index].resize(std::max<size_t>(index_.size(), 1));
    accumulators_[index].add_state(prefix_of(index), partial, targets);
  }
}

std::vector<Wire> split_partial(const Wire& partial, u32 buckets, bool by_value) {
  Batch hashed{.rows = partial.batch.rows};
  for (size_t column = 0; column < partial.schema.size(); ++column) {
    const std::string& name = partial.schema[column].name;
    if (name.starts_with("key") || (by_value && name.find(".value") != std::string::npos))
      hashed.columns.push_back(partial.batch.columns[column]);
  }
  std::vector<Wire> parts;
  for (const Buffer<u32>& own : rows_by_hash(hashed, buckets))
    parts.push_back({partial.schema, partial.batch.take(own)});
  return parts;
}

}  // namespace sluice::physical
