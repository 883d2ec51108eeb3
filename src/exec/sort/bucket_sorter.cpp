#include "exec/sort/bucket_sorter.h"

#include "base/vectorised.h"

namespace sluice::exec {
namespace {

constexpr size_t kFewNumbers = 32;
constexpr int kMostRadixBits = 11;
// With this many bits more than the count of numbers has, few numbers still tie.
constexpr int kSpareBits = 6;

void sort_by_insertion(std::span<u64> numbers, std::span<u32> rows) {
  for (size_t next = 1; next < numbers.size(); ++next) {
    const u64 number = numbers[next];
    const u32 row = rows[next];
    size_t place = next;
    for (; place > 0 && numbers[place - 1] > number; --place) {
      numbers[place] = numbers[place - 1];
      rows[place] = rows[place - 1];
    }
    numbers[place] = number;
    rows[place] = row;
  }
}

}  // namespace

// A radix sort from the lowest digit, of items that hold those bits above an index.
void BucketSorter::sort_by_high_bits(std::span<u64> numbers, std::span<u32> rows, u64 least,
                                     int dropped, int bits, size_t passes) {
  const size_t count = numbers.size();
  const int digit_bits = ceil_div(bits, static_cast<int>(passes));
  const size_t mask = (size_t{1} << digit_bits) - 1;
  old_numbers_.assign(numbers.begin(), numbers.end());
  old_rows_.assign(rows.begin(), rows.end());
  items_.resize(count);
  next_items_.resize(count);
  vectorised([=, items = items_.data()] {
    for (size_t i = 0; i < count; ++i) items[i] = ((numbers[i] - least) >> dropped << 32) | i;
  });
  for (size_t pass = 0; pass < passes; ++pass) {
    const int shift = 32 + (digit_bits * static_cast<int>(pass));
    places_.assign(mask + 1, 0);
    u32* const places = places_.data();
    for (const u64 item : items_) ++places[(item >> shift) & mask];
    for (u32 before = 0; u32& place : places_) before += std::exchange(place, before);
    u64* const next = next_items_.data();
    for (const u64 item : items_) next[places[(item >> shift) & mask]++] = item;
    items_.swap(next_items_);
  }
  for (size_t place = 0; place < count; ++place) {
    const auto index = static_cast<u32>(items_[place]);
    numbers[place] = old_numbers_[index];
    rows[place] = old_rows_[index];
  }
}

void BucketSorter::sort_numbers(std::span<u64> numbers, std::span<u32> rows) {
  if (numbers.size() <= kFewNumbers) return sort_by_insertion(numbers, rows);
  if (std::ranges::is_sorted(numbers)) return;
  const auto [least, greatest, varying] = vectorised([numbers] {
    std::array<u64, 3> found{numbers[0], numbers[0], 0};
    for (const u64 number : numbers)
      found = {std::min(found[0], number), std::max(found[1], number),
               found[2] | (number ^ numbers[0])};
    return found;
  });
  const int top = bits_in(greatest - least);
  const int useful = std::min(top - std::countr_zero(varying), 32);
  const int digit_bits = std::min(bits_in(numbers.size()), kMostRadixBits);
  const int passes = ceil_div(std::min(useful, bits_in(numbers.size()) + kSpareBits), digit_bits);
  const int bits = std::min(useful, passes * digit_bits);
  sort_by_high_bits(numbers, rows, least, top - bits, bits, static_cast<size_t>(passes));

  const auto high_bits = [&, least = least](size_t at) {
    return (numbers[at] - least) >> (top - bits);
  };
  for (size_t end = 1; end < numbers.size(); ++end) {
    if (numbers[end - 1] <= numbers[end]) continue;
    size_t first = end - 1;
    while (first > 0 && high_bits(first - 1) == high_bits(end)) --first;
    while (end < numbers.size() && high_bits(end) == high_bits(first)) ++end;
    sort_numbers(numbers.subspan(first, end - first), rows.subspan(first, end - first));
  }
}

// The next word is fetched only for rows that still tie, and for all of those at once.
void BucketSorter::sort(const SortKeys& keys, size_t word, std::span<u64> numbers,
                        std::span<u32> rows, Start* starts) {
  const auto settle = [&](std::span<u64> own, u32 first) {
    sort_numbers(own, rows.subspan(first, own.size()));
    const u64 partition_bits = keys.partition_bits(word);
    for (size_t i = 1; starts != nullptr && i < own.size(); ++i)
      starts[first + i] = start_of(own[i] ^ own[i - 1], partition_bits);
    if (word + 1 == keys.words()) return;
    for (u32 begin = 0, end = 1; begin < own.size(); begin = end++) {
      while (end < own.size() && own[end] == own[begin]) ++end;
      if (end - begin > 1) ties_.push_back({first + begin, end - begin});
    }
  };
  ties_.clear();
  settle(numbers, 0);
  while (!ties_.empty()) {
    const Buffer<Tie> ties = std::exchange(ties_, {});
    tied_rows_.resize(rows.size());
    size_t count = 0;
    for (const Tie& tie : ties) {
      for (const u32 row : rows.subspan(tie.first, tie.count)) tied_rows_[count++] = row;
    }
    tied_numbers_.resize(count);
    keys.gather(++word, std::span(tied_rows_).first(count), tied_numbers_);
    std::span<u64> rest = tied_numbers_;
    for (const Tie& tie : ties) {
      settle(rest.first(tie.count), tie.first);
      rest = rest.subspan(tie.count);
    }
  }
}

}  // namespace sluice::exec
