#include "physical/groups.h"

#include <utility>

namespace sluice::physical {
namespace {

template <typename Owner>
auto arrays_of(Owner& groups) {
  std::vector<decltype(groups.keys.data())> arrays;
  for (auto& key : groups.keys) arrays.push_back(&key);
  for (auto& digits : groups.measures) {
    for (auto& digit : digits) arrays.push_back(&digit);
  }
  return arrays;
}

}  // namespace

Groups Groups::take(std::span<const u32> groups) const {
  Groups taken{groups.size(), std::vector<Buffer<u64>>(keys.size())};
  for (const Digits& digits : measures) taken.measures.emplace_back(digits.size());
  const auto from = arrays_of(*this);
  const auto to = arrays_of(taken);
  for (size_t array = 0; array < to.size(); ++array) {
    to[array]->resize(groups.size());
    std::ranges::transform(groups, to[array]->begin(),
                           [all = from[array]->data()](u32 group) { return all[group]; });
  }
  return taken;
}

Groups concatenate(std::vector<Groups> slices) {
  if (slices.empty()) return {};
  size_t total = 0;
  for (const Groups& slice : slices) total += slice.count;
  Groups all = std::move(slices.front());
  const auto to = arrays_of(all);
  for (Buffer<u64>* const array : to) array->resize(total);
  for (Groups& slice : std::span(slices).subspan(1)) {
    const auto from = arrays_of(slice);
    for (size_t array = 0; array < to.size(); ++array)
      std::ranges::copy(*from[array], to[array]->data() + all.count);
    all.count += std::exchange(slice, {}).count;
  }
  return all;
}

Groups GroupParts::whole() const {
  std::vector<Groups> slices;
  for (size_t part = 0; part < count; ++part)
    make(part, [&](Groups slice) { slices.push_back(std::move(slice)); });
  return concatenate(std::move(slices));
}

}  // namespace sluice::physical
