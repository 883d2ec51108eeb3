// Texts go to partitions by their hash, and a thread numbers those of one partition in its cache.
// It reads a text again only where another has the same hash.
#include <algorithm>
#include <numeric>

#include "storage/encode/dictionary_union.h"
#include "types/hashing.h"

namespace sluice {
namespace {

struct Hashed {
  u32 hash;
  u32 index;  // In its part.
};

// One part's texts, by partition.
struct Spread {
  Buffer<Hashed> items;
  std::vector<u32> firsts;

  Spread() = default;
  Spread(std::span<const std::string_view> texts, size_t partitions)
      : items(texts.size()), firsts(partitions + 2) {
    Buffer<u64> hashes(texts.size());
    std::ranges::transform(texts, hashes.begin(), [](std::string_view text) {
      return mix_hash(0, Hash<std::string_view>()(text));
    });
    const auto home = [partitions](u64 hash) {
      return static_cast<size_t>(((hash >> 32) * partitions) >> 32);
    };
    for (const u64 hash : hashes) ++firsts[home(hash) + 2];
    std::partial_sum(firsts.begin(), firsts.end(), firsts.begin());
    for (u32 index = 0; const u64 hash : hashes)
      items[firsts[home(hash) + 1]++] = {static_cast<u32>(hash), index++};
  }

  [[nodiscard]] std::span<Hashed> in(size_t partition) {
    return std::span(items).subspan(firsts[partition], firsts[partition + 1] - firsts[partition]);
  }
};

// Returns the distinct texts, and puts each item's number among them in place of its hash.
Buffer<std::string_view> number_partition(std::span<const Texts> parts, std::span<Spread> spreads,
                                          size_t partition) {
  size_t count = 0;
  for (Spread& spread : spreads) count += spread.in(partition).size();
  Buffer<const std::string_view*> distinct;
  distinct.reserve(count);
  Buffer<Hashed> slots(std::bit_ceil((2 * count) + 1), Hashed{0, 0});  // Their indices are from 1.
  const size_t mask = slots.size() - 1;
  for (size_t part = 0; part < parts.size(); ++part) {
    for (Hashed& item : spreads[part].in(partition)) {
      const std::string_view* const text = &parts[part][item.index];
      size_t at = item.hash & mask;
      while (slots[at].index != 0 &&
             (slots[at].hash != item.hash || *distinct[slots[at].index - 1] != *text))
        at = (at + 1) & mask;
      if (slots[at].index == 0) {
        distinct.push_back(text);
        slots[at] = {item.hash, static_cast<u32>(distinct.size())};
      }
      item.hash = slots[at].index - 1;
    }
  }
  Buffer<std::string_view> texts(distinct.size());
  std::ranges::transform(distinct, texts.begin(),
                         [](const std::string_view* text) { return *text; });
  return texts;
}

}  // namespace

DictionaryUnion unite_by_hash(std::span<const Texts> parts, Workers& workers) {
  constexpr size_t kTextsInPartition = size_t{1} << 14;
  size_t total = 0;
  for (const Texts part : parts) total += part.size();
  const size_t partitions = std::min<size_t>((total / kTextsInPartition) + 1, 2048);
  std::vector<Spread> spreads(parts.size());
  workers.for_each(parts.size(),
                   [&](size_t part, unsigned) { spreads[part] = {parts[part], partitions}; });
  std::vector<Buffer<std::string_view>> distinct(partitions);
  workers.for_each(partitions, [&](size_t partition, unsigned) {
    distinct[partition] = number_partition(parts, spreads, partition);
  });

  std::vector<u32> first_codes{0};
  for (const auto& texts : distinct)
    first_codes.push_back(first_codes.back() + static_cast<u32>(texts.size()));
  DictionaryUnion united{Vector(TypeId::Text, std::max<u32>(first_codes.back(), 1)),
                         std::vector<Buffer<u32>>(parts.size())};
  const auto entries = united.dictionary.values<std::string_view>();
  entries[0] = {};
  workers.for_each(partitions, [&](size_t partition, unsigned) {
    std::ranges::copy(std::exchange(distinct[partition], {}),
                      entries.data() + first_codes[partition]);
  });
  workers.for_each(parts.size(), [&](size_t part, unsigned) {
    Spread spread = std::move(spreads[part]);
    united.codes[part].resize(parts[part].size());
    for (size_t partition = 0; partition < partitions; ++partition) {
      for (const Hashed& item : spread.in(partition))
        united.codes[part][item.index] = first_codes[partition] + item.hash;
    }
  });
  return united;
}

}  // namespace sluice
