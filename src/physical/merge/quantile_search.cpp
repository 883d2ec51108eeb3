#include "physical/merge/quantile_search.h"

#include <numeric>

#include "physical/merge/quantile.h"
#include "physical/merge/quantile_buckets.h"

namespace sluice::physical {
namespace {

constexpr u32 kLeastRows = u32{1} << 15;
constexpr u64 kLeastBuckets = 8;
constexpr u64 kMostBuckets = 256;
constexpr u64 kMostCounts = u64{1} << 22;

}  // namespace

bool has_many_values(const GroupProgram& by_value) {
  const u32 rows = by_value.scan.rows_read();
  return rows >= kLeastRows && !by_value.slots(rows / 32);
}

std::optional<u64> QuantileSearch::buckets_for(const Pass& pass) {
  const GroupProgram& program = pass.program;
  const Operand& value = program.keys.back();
  const auto keys = std::span(program.keys).first(program.keys.size() - 1);
  const KeyRecipe& recipe = pass.keys.back();
  if (recipe.key != keys.size() || !recipe.map.empty() || recipe.null_flag ||
      !codes_tell_apart(keys) || !(has_stored_values(program) || has_computed_numbers(program)) ||
      (value.encoding.null_code && *value.encoding.null_code <= value.encoding.max_code))
    return std::nullopt;
  const u32 rows = program.scan.rows_read();
  const auto slots = physical::slots_of(keys, kMostCounts / kLeastBuckets);
  if (!slots || !has_many_values(program)) return std::nullopt;
  // This many balance the groups that the two scans return.
  const auto balanced = static_cast<u64>(std::sqrt(rows / static_cast<double>(*slots)));
  const u64 buckets = std::bit_floor(std::min({balanced, kMostBuckets, kMostCounts / *slots}));
  return buckets < kLeastBuckets ? std::nullopt : std::optional(buckets);
}

QuantileSearch::QuantileSearch(const GroupProgram& by_value, double fraction,
                               GroupProgram by_bucket)
    : by_value_(by_value),
      fraction_(fraction),
      buckets_(static_cast<u32>(by_bucket.keys.back().encoding.last_code() + 1)),
      counting_(std::move(by_bucket)),
      counts_(static_cast<size_t>(counting_.slots(~u32{0}).value()), 0) {}

Buffer<u32> QuantileSearch::slots_of(const Groups& groups, size_t keys) const {
  Buffer<u32> slots(groups.count, 0);
  for (size_t key = 0; key < keys; ++key) {
    const u64 radix = counting_.keys[key].encoding.last_code() + 1;
    std::ranges::transform(slots, groups.keys[key], slots.begin(), [radix](u32 slot, u64 code) {
      return static_cast<u32>((slot * radix) + code);
    });
  }
  return slots;
}

void QuantileSearch::add_counts(const Groups& groups) {
  const Buffer<u32> slots = slots_of(groups, counting_.keys.size());
  for (size_t group = 0; group < groups.count; ++group)
    counts_[slots[group]] = static_cast<u32>(groups.rows()[group]);
}

GroupProgram QuantileSearch::picking() {
  const auto size = static_cast<u32>(counts_.size());
  const auto wanted = std::make_shared<text::DocumentSet>(ceil_div(size, 32 * text::kStripeWords));
  std::ranges::fill(wanted->words, 0);
  const u32 value_buckets = buckets_ - (by_value_.keys.back().encoding.null_code ? 1 : 0);
  u32 rows = 0;
  for (u32 first = 0; first < size; first += buckets_) {
    const auto counts = std::span(counts_).subspan(first, value_buckets);
    Target target{first / buckets_, std::reduce(counts.begin(), counts.end())};
    if (target.values == 0) {
      if (counts_[first + buckets_ - 1] != 0) targets_.push_back(target);
      continue;
    }
    const QuantilePlace place(target.values, fraction_);
    std::tie(target.low, target.high) = std::minmax(place.from, place.to);
    for (u32 bucket = 0; target.below + target.within <= target.high; ++bucket) {
      if (target.within == 0 && target.below + counts[bucket] <= target.low) {
        target.below += counts[bucket];
        continue;
      }
      target.within += counts[bucket];
      wanted->words[(first + bucket) / 32] |= u32{1} << ((first + bucket) % 32);
    }
    rows += target.within;
    targets_.push_back(target);
  }
  GroupProgram program = counting_;
  program.bitmap_filter = {program.keys.size(), wanted, rows};
  program.keys.push_back(by_value_.keys.back());
  return program;
}

Task<Groups> QuantileSearch::stand_ins(std::vector<Groups> picked, Workers& workers) const {
  if (targets_.empty()) co_return Groups{};
  std::vector<Buffer<u32>> slots(picked.size());
  const Workers::Body find_slots = [&](size_t slice, unsigned) {
    slots[slice] = slots_of(picked[slice], by_value_.keys.size() - 1);
  };
  co_await workers.run(picked.size(), find_slots);

  // Each thread looks through all the slots for those of its own targets.
  std::vector<std::array<u64, 2>> found(targets_.size());
  const size_t each = ceil_div<size_t>(targets_.size(), workers.size());
  const Workers::Body select = [&](size_t share, unsigned) {
    const auto own =
        std::span(targets_).subspan(share * each, std::min(each, targets_.size() - (share * each)));
    const u32 first = own.front().slot;
    std::vector<Buffer<Repeated<u64>>> values(own.back().slot - first + 1);
    for (size_t slice = 0; slice < picked.size(); ++slice) {
      const std::span<const u64> codes = picked[slice].keys.back();
      const std::span<const u64> times = picked[slice].rows();
      for (size_t i = 0; const u32 slot : slots[slice]) {
        if (slot - first < values.size()) values[slot - first].push_back({codes[i], times[i]});
        ++i;
      }
    }
    for (size_t index = share * each; const Target& target : own) {
      const std::span<Repeated<u64>> codes = values[target.slot - first];
      if (target.values != 0) {
        found[index] = {value_at_rank(codes, target.low - target.below),
                        value_at_rank(codes, target.high - target.below)};
      }
      ++index;
    }
  };
  co_await workers.run(ceil_div(targets_.size(), each), select);
  co_return as_groups(found);
}

Groups QuantileSearch::as_groups(std::span<const std::array<u64, 2>> found) const {
  Buffer<u32> slots;
  Buffer<u64> codes;
  Buffer<u64> times;
  for (size_t index = 0; index < targets_.size(); ++index) {
    const Target& target = targets_[index];
    const auto add = [&](u64 code, u64 count) {
      slots.push_back(target.slot * buckets_);
      codes.push_back(code);
      times.push_back(count);
    };
    const auto [low, high] = found[index];
    if (target.values == 0) {
      add(by_value_.keys.back().encoding.null_code.value(), 1);
    } else if (low == high) {
      add(low, target.values);
    } else {
      add(low, target.high);
      add(high, target.values - target.high);
    }
  }
  Groups groups{slots.size(), counting_.keys_of(slots), {{std::move(times)}}};
  groups.keys.back() = std::move(codes);
  return groups;
}

}  // namespace sluice::physical
