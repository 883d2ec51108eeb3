#include "storage/encode/dictionary_union.h"

#include <algorithm>
#include <random>
#include <utility>

#include "storage/encode/rank_texts.h"
#include "text/characters.h"

namespace sluice {
namespace {

size_t count_ranges(u64 entries, size_t parts, unsigned threads) {
  constexpr u64 kFewestInRange = u64{1} << 12;
  constexpr u64 kMostInRange = u64{1} << 15;
  // Every range visits every part, which is worth it only for several entries.
  constexpr u64 kFewestInVisit = 24;
  const u64 in_range = std::clamp(entries / (u64{4} * threads), kFewestInRange, kMostInRange);
  return static_cast<size_t>(1 + (entries / std::max(in_range, kFewestInVisit * parts)));
}

// The first text of each range after the first.
std::vector<std::string_view> choose_cuts(std::span<const SortedTexts> parts, unsigned threads) {
  constexpr size_t kSamplesInRange = 16;
  u64 entries = 0;
  for (const SortedTexts part : parts) entries += part.size();
  const size_t ranges = count_ranges(entries, parts.size(), threads);
  if (ranges == 1) return {};

  // At random within each stretch: even steps would find the same quantiles of every part.
  const u64 stretch = entries / (ranges * kSamplesInRange);
  std::minstd_rand random(static_cast<u32>(entries));
  std::vector<std::string_view> sample;
  auto part = parts.begin();
  u64 passed = 0;
  for (u64 first = 0; first + stretch <= entries; first += stretch) {
    const u64 entry = first + (random() % stretch);
    while (entry - passed >= part->size()) passed += (part++)->size();
    sample.push_back((*part)[static_cast<size_t>(entry - passed)]);
  }
  std::ranges::sort(sample);
  std::vector<std::string_view> cuts;
  for (size_t range = 1; range < ranges; ++range) {
    cuts.push_back(sample[static_cast<size_t>(u64{sample.size()} * range / ranges)]);
  }
  return cuts;
}

// Where each range begins in the part, and then its end.
std::vector<u32> bounds_in(SortedTexts part, std::span<const std::string_view> cuts) {
  std::vector<u32> bounds = {0};
  const size_t step = 1 + (part.size() / (cuts.size() + 1));
  for (const std::string_view cut : cuts) {
    SortedTexts rest = part.subspan(bounds.back());
    while (rest.size() > step && rest[step] < cut) rest = rest.subspan(step);
    rest = rest.first(std::min(step, rest.size()));
    bounds.push_back(static_cast<u32>(std::ranges::lower_bound(rest, cut) - rest.begin() +
                                      (rest.data() - part.data())));
  }
  bounds.push_back(static_cast<u32>(part.size()));
  return bounds;
}

struct Range {
  Buffer<std::string_view> distinct;
  size_t bytes = 0;
  size_t first_byte = 0;
  u32 first_code = 0;
};

}  // namespace

DictionaryUnion unite_dictionaries(std::span<const SortedTexts> parts, Workers& workers) {
  const std::vector<std::string_view> cuts = choose_cuts(parts, workers.size());
  std::vector<std::vector<u32>> bounds(parts.size());
  std::vector<Buffer<u32>> codes(parts.size());
  workers.for_each(parts.size(), [&](size_t part, unsigned) {
    bounds[part] = bounds_in(parts[part], cuts);
    codes[part].resize(parts[part].size());
  });

  std::vector<Range> ranges(cuts.size() + 1);
  std::vector<Buffer<std::string_view>> gathered(workers.size());
  workers.for_each(ranges.size(), [&](size_t range, unsigned thread) {
    Buffer<std::string_view>& texts = gathered[thread];
    texts.clear();
    for (size_t part = 0; part < parts.size(); ++part) {
      const std::string_view* const all = parts[part].data();
      texts.insert(texts.end(), all + bounds[part][range], all + bounds[part][range + 1]);
    }
    RankedTexts ranked = rank_texts(texts);
    const u32* rank = ranked.ranks.data();
    for (size_t part = 0; part < parts.size(); ++part) {
      const u32 count = bounds[part][range + 1] - bounds[part][range];
      std::copy_n(rank, count, codes[part].data() + bounds[part][range]);
      rank += count;
    }
    for (const std::string_view text : ranked.distinct) ranges[range].bytes += text.size();
    ranges[range].distinct = std::move(ranked.distinct);
  });

  u32 size = 0;
  size_t bytes = 0;
  for (Range& range : ranges) {
    range.first_byte = std::exchange(bytes, bytes + range.bytes);
    range.first_code = std::exchange(size, size + static_cast<u32>(range.distinct.size()));
  }
  Vector dictionary(TypeId::Text, std::max<u32>(size, 1));
  const auto entries = dictionary.values<std::string_view>();
  entries[0] = {};
  // One block can have huge pages, without which most reads of a text would miss the TLB too.
  char* const block = dictionary.allocate(bytes);
  workers.for_each(ranges.size(), [&](size_t range, unsigned) {
    char* next = block + ranges[range].first_byte;
    std::ranges::transform(
        std::exchange(ranges[range].distinct, {}), entries.data() + ranges[range].first_code,
        [&next](std::string_view text) {
          return std::string_view(std::exchange(next, text::copy_text(text, next)), text.size());
        });
  });
  workers.for_each(parts.size(), [&](size_t part, unsigned) {
    for (size_t range = 1; range < ranges.size(); ++range) {
      for (u32 at = bounds[part][range]; at < bounds[part][range + 1]; ++at) {
        codes[part][at] += ranges[range].first_code;
      }
    }
  });
  return {std::move(dictionary), std::move(codes)};
}

}  // namespace sluice
