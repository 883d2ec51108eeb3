#include "exec/sort/radix_sort.h"

#include <algorithm>
#include <numeric>

#include "base/stretches.h"

namespace sluice::exec {
namespace {

// More places to write to at once would miss the cache.
constexpr int kMostDigitBits = 9;

template <typename Key>
Task<bool> is_sorted_already(const Buffer<Key>& keys, Workers& workers) {
  std::atomic<bool> sorted = true;
  const Stretches::Body check = [&](size_t first, size_t count) {
    const auto own = std::span(keys).subspan(first, std::min(count + 1, keys.size() - first));
    if (sorted && !std::ranges::is_sorted(own)) sorted = false;
  };
  co_await Stretches(keys.size(), 4 * Stretches::kUsual).run(check, workers);
  co_return sorted.load();
}

}  // namespace

std::vector<u32> to_places(std::span<u32> counts, size_t buckets) {
  std::vector<u32> firsts(buckets + 1);
  for (size_t at = 0; at < counts.size(); at += buckets) {
    for (size_t bucket = 0; bucket < buckets; ++bucket) firsts[bucket + 1] += counts[at + bucket];
  }
  std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
  std::vector<u32> next = firsts;
  for (size_t at = 0; at < counts.size(); at += buckets) {
    for (size_t bucket = 0; bucket < buckets; ++bucket)
      next[bucket] += std::exchange(counts[at + bucket], next[bucket]);
  }
  return firsts;
}

template <typename Key>
Task<Done> radix_sort(Buffer<Key>& keys, Buffer<u32>& rows, int bits, Workers& workers) {
  if (co_await is_sorted_already(keys, workers)) co_return Done{};
  const int digit_bits = ceil_div(bits, ceil_div(bits, kMostDigitBits));
  const size_t digits = size_t{1} << digit_bits;
  const Stretches stretches(
      keys.size(), std::clamp<size_t>(keys.size() / (size_t{4} * workers.size()), Stretches::kUsual,
                                      size_t{1} << 19));
  Buffer<Key> next_keys(keys.size());
  Buffer<u32> next_rows(keys.size());
  Buffer<u32> places(stretches.count() * digits);
  int shift = 0;
  const Stretches::Body count = [&](size_t first, size_t size) {
    std::array<u32, size_t{1} << kMostDigitBits> counts{};
    for (const Key key : std::span(keys).subspan(first, size))
      ++counts[(key >> shift) & (digits - 1)];
    std::copy_n(counts.begin(), digits, &places[stretches.index_of(first) * digits]);
  };
  const Stretches::Body scatter = [&](size_t first, size_t size) {
    std::array<u32, size_t{1} << kMostDigitBits> next{};
    std::copy_n(&places[stretches.index_of(first) * digits], digits, next.begin());
    const size_t mask = digits - 1;
    const int own_shift = shift;
    for (size_t at = first; at < first + size; ++at) {
      const u32 place = next[(keys[at] >> own_shift) & mask]++;
      next_keys[place] = keys[at];
      next_rows[place] = rows[at];
    }
  };
  for (; shift < bits; shift += digit_bits) {
    co_await stretches.run(count, workers);
    to_places(places, digits);
    co_await stretches.run(scatter, workers);
    keys.swap(next_keys);
    rows.swap(next_rows);
  }
  co_return Done{};
}

template Task<Done> radix_sort(Buffer<u32>&, Buffer<u32>&, int, Workers&);
template Task<Done> radix_sort(Buffer<u64>&, Buffer<u32>&, int, Workers&);

}  // namespace sluice::exec
