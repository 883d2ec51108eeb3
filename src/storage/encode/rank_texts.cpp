#include "storage/encode/rank_texts.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "base/cancellation.h"
#include "storage/encode/text_numbers.h"

namespace sluice {
namespace {

struct Item {
  u64 key;
  u32 number;
};

constexpr size_t kKeyBytes = 7;

// Seven bytes from `depth` on, padded with zeros, then how many are left, up to eight. Distinct
// texts with one key therefore both go on past it.
u64 key_of(std::string_view text, size_t depth) {
  static_assert(std::endian::native == std::endian::little);
  const size_t left = text.size() - depth;
  u64 word = 0;
  if (text.size() < sizeof(word)) {
    for (size_t at = 0; at < left; ++at) word |= u64{static_cast<u8>(text[depth + at])} << (8 * at);
  } else if (left != 0) {
    const size_t from = std::min(depth, text.size() - sizeof(word));
    std::memcpy(&word, text.data() + from, sizeof(word));
    word >>= 8 * (depth - from);
  }
  return (__builtin_bswap64(word) & ~u64{0xff}) | std::min(left, kKeyBytes + 1);
}

// Orders by one byte of the keys. Returns where the items with each value of it end.
std::array<u32, 256> distribute(std::span<const Item> from, int shift, Item* to) {
  std::array<u32, 256> places{};
  for (const Item& item : from) ++places[static_cast<u8>(item.key >> shift)];
  u32 total = 0;
  for (u32& place : places) total += std::exchange(place, total);
  for (const Item& item : from) to[places[static_cast<u8>(item.key >> shift)]++] = item;
  return places;
}

// A radix sort on the bytes in which the keys differ: the highest ones until the items fit the
// cache, and then the rest from the lowest.
void sort_by_key(std::span<Item> items, std::span<Item> scratch) {
  constexpr size_t kFewItems = 48;
  constexpr size_t kCachedItems = size_t{1} << 14;
  if (items.size() <= kFewItems) {
    std::ranges::sort(items, cancellable(std::less()), &Item::key);
    return;
  }
  u64 varying = 0;
  for (const Item& item : items) varying |= item.key ^ items.front().key;
  if (varying == 0) return;
  std::span<Item> from = items;
  std::span<Item> to = scratch.first(items.size());
  if (items.size() > kCachedItems) {
    const std::array<u32, 256> ends = distribute(from, (bits_in(varying) - 1) / 8 * 8, to.data());
    for (u32 first = 0; const u32 end : ends) {
      const std::span<Item> own = items.subspan(first, end - first);
      sort_by_key(to.subspan(first, own.size()), own);
      std::ranges::copy(to.subspan(first, own.size()), own.begin());
      first = end;
    }
    return;
  }
  for (int shift = 0; shift < 64; shift += 8) {
    if (static_cast<u8>(varying >> shift) == 0) continue;
    distribute(from, shift, to.data());
    std::swap(from, to);
  }
  if (from.data() != items.data()) std::ranges::copy(from, items.begin());
}

size_t shared_prefix(std::span<const std::string_view> texts) {
  std::string_view shared = texts.front();
  for (const std::string_view text : texts) {
    if (shared.empty()) break;
    if (text.starts_with(shared)) continue;
    shared = shared.substr(
        0, static_cast<size_t>(std::ranges::mismatch(shared, text).in1 - shared.begin()));
  }
  return shared.size();
}

// Sorts by a key at a time, so that no comparison follows a pointer.
Buffer<Item> sort_distinct(std::span<const std::string_view> texts) {
  struct Tie {
    std::span<Item> items;
    size_t depth;
  };
  Buffer<Item> items(texts.size());
  Buffer<Item> scratch(texts.size());
  for (u32 number = 0; number < items.size(); ++number) items[number].number = number;
  std::vector<Tie> ties;
  if (!items.empty()) ties.push_back({items, shared_prefix(texts)});
  while (!ties.empty()) {
    const auto [tied, depth] = ties.back();
    ties.pop_back();
    for (Item& item : tied) item.key = key_of(texts[item.number], depth);
    sort_by_key(tied, scratch);
    for (size_t first = 0, end = 0; first < tied.size(); first = end) {
      while (end < tied.size() && tied[end].key == tied[first].key) ++end;
      if (end - first > 1) ties.push_back({tied.subspan(first, end - first), depth + kKeyBytes});
    }
  }
  return items;
}

}  // namespace

Buffer<u32> sort_distinct_texts(std::span<std::string_view> texts) {
  const Buffer<Item> sorted = sort_distinct(texts);
  const Buffer<std::string_view> before(texts.begin(), texts.end());
  Buffer<u32> places(texts.size());
  for (u32 place = 0; place < texts.size(); ++place) {
    places[sorted[place].number] = place;
    texts[place] = before[sorted[place].number];
  }
  return places;
}

RankedTexts rank_texts(std::span<const std::string_view> texts, std::span<const State> states) {
  RankedTexts ranked{.ranks = Buffer<u32>(texts.size())};
  TextNumbers numbers;
  numbers.number(texts, states, ranked.ranks.data());
  numbers.close();
  ranked.distinct.assign(numbers.texts().begin(), numbers.texts().end());
  const Buffer<u32> places = sort_distinct_texts(ranked.distinct);
  const auto null_rank = static_cast<u32>(places.size());
  for (u32& rank : ranked.ranks) rank = rank == 0 ? null_rank : places[rank - 1];
  return ranked;
}

std::shared_ptr<const void> pack_texts(std::span<std::string_view> texts) {
  size_t bytes = 0;
  for (const std::string_view text : texts) bytes += text.size();
  auto block = std::make_shared<Buffer<char>>(bytes);
  char* place = block->data();
  for (std::string_view& text : texts) {
    std::copy_n(text.data(), text.size(), place);
    text = {place, text.size()};
    place += text.size();
  }
  return block;
}

}  // namespace sluice
