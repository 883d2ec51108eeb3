#include "physical/merge/merger.h"

#include "function/inspect.h"
#include "physical/merge/statistics.h"

namespace sluice::physical {
namespace {

Vector decode_key(const KeyRecipe& recipe, const Groups& groups) {
  std::span<const u64> codes = groups.keys[recipe.key];
  Buffer<u64> mapped;
  if (!recipe.map.empty()) {
    for (const u64 code : codes) mapped.push_back(recipe.map[static_cast<size_t>(code)]);
    codes = mapped;
  }
  Vector values = recipe.encoding.decode(codes);
  if (recipe.null_flag) {
    std::ranges::transform(groups.keys[*recipe.null_flag], values.writable_states().begin(),
                           [](u64 flag) { return flag != 0 ? State::Null : State::Valid; });
  }
  return values;
}

}  // namespace

Batch decode_keys(const Pass& pass, const Groups& groups, size_t count) {
  Batch keys{.rows = groups.count};
  for (const KeyRecipe& key : std::span(pass.keys).first(count))
    keys.columns.push_back(decode_key(key, groups));
  return keys;
}

std::vector<Results> gather_results(
    std::span<const AggregateCall> results, const std::function<Results(size_t index)>& take,
    const std::function<Vector(const AggregateCall&, size_t first, size_t count)>& statistic) {
  std::vector<Results> gathered;
  size_t next = 0;
  for (const AggregateCall& aggregate : results) {
    if (!is_statistic(aggregate)) {
      gathered.push_back(take(next++));
      continue;
    }
    const size_t count = sums_for(aggregate).size();
    gathered.push_back({statistic(aggregate, next, count)});
    next += count;
  }
  return gathered;
}

Merger::Merger(const Grouping& grouping)
    : results_(grouping.results),
      key_types_(types_of(grouping.keys)),
      index_(key_types_),
      accumulators_(grouping.aggregates.begin(), grouping.aggregates.end()) {}

void Merger::add(const Pass& pass, const Groups& groups) {
  if (groups.count == 0) return;
  Batch keys = decode_keys(pass, groups, key_types_.size());
  const bool has_last_key = pass.keys.size() > key_types_.size();
  const Vector last_key = has_last_key ? decode_key(pass.keys.back(), groups) : Vector();
  const Buffer<u32> targets = key_types_.empty() ? Buffer<u32>(groups.count, 0)
                                                 : index_.insert(std::move(keys), !has_last_key);
  for (const AggregateRecipe& recipe : pass.aggregates) {
    Accumulator& accumulator = accumulators_[recipe.aggregate];
    accumulator.resize(std::max<size_t>(index_.size(), 1));
    accumulator.add(recipe, {pass.program, groups, targets, last_key});
  }
}

Batch Merger::finish() && {
  Batch result = std::move(index_).take_rows();
  if (key_types_.empty()) result.rows = 1;
  for (Accumulator& accumulator : accumulators_) accumulator.resize(result.rows);
  const auto take = [this](size_t index) { return std::move(accumulators_[index]).finish(); };
  const auto statistic = [&](const AggregateCall& call, size_t first, size_t count) {
    return compute_statistic(call, std::span(accumulators_).subspan(first, count), result.rows);
  };
  std::vector<Results> aggregates = gather_results(results_, take, statistic);
  return unnest(std::move(result), std::move(aggregates));
}

}  // namespace sluice::physical
