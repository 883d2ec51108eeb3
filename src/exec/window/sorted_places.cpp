#include "exec/window/sorted_places.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <numeric>

#include "base/cancellation.h"

namespace sluice::exec::window {
namespace {

// By the bits in which keys differ, if those are few. The places ascend, and ties keep that order.
bool sort_by_digits(SortedPlaces::Run& all) {
  constexpr int kDigitBits = 11;
  constexpr size_t kDigits = size_t{1} << kDigitBits;
  if (all.size() < kDigits / 4) return false;
  u64 differing = 0;
  for (const KeyedPlace own : all) differing |= own.key ^ all[0].key;
  const auto bits = static_cast<int>(std::bit_width(differing));
  if (bits > 3 * kDigitBits) return false;
  SortedPlaces::Run moved(all.size());
  for (int shift = 0; shift < bits; shift += kDigitBits, all.swap(moved)) {
    Cancellation().check();
    std::array<u32, kDigits> next{};
    for (const KeyedPlace own : all) ++next[(own.key >> shift) % kDigits];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), u32{0});
    for (const KeyedPlace own : all) moved[next[(own.key >> shift) % kDigits]++] = own;
  }
  return true;
}

}  // namespace

SortedPlaces::SortedPlaces(Run unsorted) : size_(unsorted.size()) {
  if (unsorted.empty()) return;
  Run& all = runs_.emplace_back(std::move(unsorted));
  if (!sort_by_digits(all)) std::sort(all.begin(), all.end(), cancellable(std::less<>()));
  for (size_t at = 0; at < size_; ++at)
    distinct_keys_ += at == 0 || all[at].key != all[at - 1].key ? 1 : 0;
}

void SortedPlaces::insert(KeyedPlace item) {
  distinct_keys_ += has_key(item.key) ? 0 : 1;
  Run& run = size_++ == 0 ? runs_.emplace_back() : runs_[short_run_for(item)];
  run.insert(std::lower_bound(run.begin(), run.end(), item), item);
}

void SortedPlaces::erase(KeyedPlace item) {
  const auto index = static_cast<std::ptrdiff_t>(short_run_for(item));
  const auto run = runs_.begin() + index;
  run->erase(std::lower_bound(run->begin(), run->end(), item));
  if (run->empty()) runs_.erase(run);
  --size_;
  distinct_keys_ -= has_key(item.key) ? 0 : 1;
}

KeyedPlace SortedPlaces::operator[](size_t rank) const {
  auto run = runs_.begin();
  for (; rank >= run->size(); ++run) rank -= run->size();
  return (*run)[rank];
}

bool SortedPlaces::has_key(u64 key) const {
  if (runs_.empty()) return false;
  return std::ranges::binary_search(runs_[run_for({key, 0})], key, {}, &KeyedPlace::key);
}

size_t SortedPlaces::run_for(KeyedPlace item) const {
  const auto ends_before = [item](const Run& run) { return run.back() < item; };
  return static_cast<size_t>(std::partition_point(runs_.begin(), runs_.end() - 1, ends_before) -
                             runs_.begin());
}

size_t SortedPlaces::short_run_for(KeyedPlace item) {
  constexpr size_t kLongestRun = 1024;
  while (true) {
    const size_t index = run_for(item);
    Run& run = runs_[index];
    if (run.size() <= kLongestRun) return index;
    const auto middle = run.begin() + (std::ssize(run) / 2);
    Run upper(middle, run.end());
    run = Run(run.begin(), middle);
    runs_.insert(runs_.begin() + static_cast<std::ptrdiff_t>(index) + 1, std::move(upper));
  }
}

}  // namespace sluice::exec::window
