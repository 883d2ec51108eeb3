#include "physical/groups.h"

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

Groups concatenate(std::span<const GroupRange> ranges) {
  Groups all = ranges.front().groups->take({});
  for (const GroupRange& range : ranges) all.count += range.end - range.first;
  const auto fill = [&](Buffer<u64>& to, auto array_of) {
    to.resize(all.count);
    u64* next = to.data();
    for (const auto& [groups, first, end] : ranges)
      next = std::copy_n(array_of(*groups).data() + first, end - first, next);
  };
  for (size_t key = 0; key < all.keys.size(); ++key)
    fill(all.keys[key], [key](const Groups& own) { return std::span(own.keys[key]); });
  for (size_t measure = 0; measure < all.measures.size(); ++measure) {
    for (size_t digit = 0; digit < all.measures[measure].size(); ++digit) {
      fill(all.measures[measure][digit],
           [=](const Groups& own) { return std::span(own.measures[measure][digit]); });
    }
  }
  return all;
}

Groups concatenate(std::vector<Groups> slices) {
  if (slices.size() < 2) return slices.empty() ? Groups() : std::move(slices.front());
  std::vector<GroupRange> ranges;
  ranges.reserve(slices.size());
  for (const Groups& slice : slices) ranges.push_back({&slice, 0, slice.count});
  return concatenate(ranges);
}

Groups GroupParts::whole() const {
  std::vector<Groups> slices;
  for (size_t part = 0; part < count; ++part)
    make(part, [&](Groups slice) { slices.push_back(std::move(slice)); });
  return concatenate(std::move(slices));
}

}  // namespace sluice::physical
