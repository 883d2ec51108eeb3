#include "text/similarity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <bitset>
#include <new>

#include "base/cancellation.h"

namespace sluice::text {

double jaccard(std::string_view a, std::string_view b) {
  const auto bytes_in = [](std::string_view text) {
    std::bitset<256> bytes;
    for (const char byte : text) bytes[static_cast<u8>(byte)] = true;
    return bytes;
  };
  const std::bitset<256> of_a = bytes_in(a);
  const std::bitset<256> of_b = bytes_in(b);
  return static_cast<double>((of_a & of_b).count()) / static_cast<double>((of_a | of_b).count());
}

size_t Similarity::damerau_levenshtein(std::string_view a, std::string_view b) {
  const size_t width = b.size() + 1;
  if (u128{a.size() + 1} * width > PTRDIFF_MAX / sizeof(u32)) throw std::bad_alloc();
  distances_.resize((a.size() + 1) * width);
  for (u32 column = 0; column < width; ++column) distances_[column] = column;
  std::array<u32, 256> last_row_with{};
  const Cancellation cancellation;
  for (u32 row = 1; row <= a.size(); ++row) {
    cancellation.check();
    u32* const own = &distances_[row * width];
    const u32* const above = own - width;
    own[0] = row;
    for (u32 column = 1, last_match = 0; column < width; ++column) {
      const bool is_same = a[row - 1] == b[column - 1];
      u32 best = std::min(above[column - 1] + (is_same ? 0 : 1),
                          std::min(above[column], own[column - 1]) + 1);
      const u32 swapped = last_row_with[static_cast<u8>(b[column - 1])];
      if (swapped != 0 && last_match != 0) {
        best = std::min(best, distances_[((swapped - 1) * width) + last_match - 1] +
                                  (row - swapped) + (column - last_match) - 1);
      }
      own[column] = best;
      if (is_same) last_match = column;
    }
    last_row_with[static_cast<u8>(a[row - 1])] = row;
  }
  return distances_.back();
}

// Each byte of `b` takes the first free place of `a` that has it and is near enough.
double Similarity::jaro(std::string_view a, std::string_view b) {
  const size_t words = ceil_div<size_t>(a.size(), 64);
  const size_t reach = std::max<size_t>(std::max(a.size(), b.size()) / 2, 1) - 1;
  if (places_.size() < 256 * words) places_.assign(256 * words, 0);
  taken_.assign(words, 0);
  matched_.resize(b.size());
  const auto places_of = [&](char byte) {
    return places_.data() + (static_cast<u8>(byte) * words);
  };
  for (size_t at = 0; at < a.size(); ++at) places_of(a[at])[at / 64] |= u64{1} << (at % 64);
  size_t matches = 0;
  for (size_t at = 0; at < b.size(); ++at) {
    const size_t first = at - std::min(at, reach);
    const size_t last = at + reach;
    for (size_t word = first / 64; word <= last / 64 && word < words; ++word) {
      u64 free = places_of(b[at])[word] & ~taken_[word];
      if (word == first / 64) free &= ~u64{0} << (first % 64);
      if (word == last / 64) free &= ~u64{0} >> (63 - (last % 64));
      if (free == 0) continue;
      taken_[word] |= free & -free;
      matched_[matches++] = b[at];
      break;
    }
  }
  for (size_t at = 0; at < a.size(); ++at) places_of(a[at])[at / 64] = 0;
  if (matches == 0) return 0;

  size_t misplaced = 0;
  for (size_t word = 0, next = 0; word < words; ++word) {
    for (u64 rest = taken_[word]; rest != 0; rest &= rest - 1)
      misplaced += a[(64 * word) + std::countr_zero(rest)] != matched_[next++] ? 1 : 0;
  }
  const auto share = [](size_t part, size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  };
  return (share(matches, a.size()) + share(matches, b.size()) +
          share(matches - (misplaced / 2), matches)) /
         3;
}

// Winkler's bonus is for up to four equal bytes at the start of texts that are already alike.
double Similarity::jaro_winkler(std::string_view a, std::string_view b) {
  const double score = jaro(a, b);
  const std::string_view start = a.substr(0, 4);
  const auto shared = static_cast<double>(std::ranges::mismatch(start, b).in1 - start.begin());
  return score > 0.7 ? score + (shared * 0.1 * (1 - score)) : score;
}

}  // namespace sluice::text
