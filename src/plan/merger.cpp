#include "plan/merger.h"

namespace sluice::plan {
namespace {

std::vector<Type> types_of(std::span<const ExprPtr> exprs) {
  std::vector<Type> types;
  for (const ExprPtr& expr : exprs) types.push_back(expr->type);
  return types;
}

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

Merger::Merger(const Grouping& grouping)
    : key_types_(types_of(grouping.keys)),
      index_(key_types_),
      accumulators_(grouping.aggregates.begin(), grouping.aggregates.end()) {}

void Merger::add(const Pass& pass, const Groups& groups) {
  if (groups.count == 0) return;
  Batch keys{.rows = groups.count};
  for (size_t key = 0; key < key_types_.size(); ++key) {
    keys.columns.push_back(decode_key(pass.keys[key], groups));
  }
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
  for (Accumulator& accumulator : accumulators_) {
    accumulator.resize(result.rows);
    result.columns.push_back(std::move(accumulator).finish());
  }
  return result;
}

}  // namespace sluice::plan
