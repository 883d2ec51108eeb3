#include "cpu/entries.h"

#include "base/error.h"

namespace sluice::cpu {
namespace {

// About a thread's share of the cache.
constexpr size_t kFrequentWords = size_t{1} << 17;

// The keys of a batch, with their count of words known to the compiler where it is small.
template <typename Count>
struct Keys {
  const BatchArray<u64>* rows;
  Count words;
  u64 last_mask;

  [[nodiscard]] u64 word(size_t at, size_t row) const {
    return at + 1 < words ? rows[at][row] : rows[at][row] & last_mask;
  }
  [[nodiscard]] bool match(size_t row, const u64* entry) const {
    u64 difference = 0;
    for (size_t at = 0; at < words; ++at) difference |= entry[at] ^ word(at, row);
    return difference == 0;
  }
  // The state must be zero already.
  void copy(size_t row, u64* entry) const {
    for (size_t at = 0; at < words; ++at) entry[at] = word(at, row);
  }
};

template <typename Body>
void with_keys(const RowPacking& packing, const PackedRows& rows, Body body) {
  with_small_count<2>(packing.key_words(), [&](auto words) {
    body(Keys<decltype(words)>{rows.data(), words, packing.key_mask(words - 1)});
  });
}

// Partitions go by a hash's highest bits, and places by its lowest.
u32 tag_of(u64 hash) { return static_cast<u32>(hash >> 20); }

}  // namespace

void hash_keys(const RowPacking& packing, const PackedRows& rows, u32 count, u64* hashes) {
  with_keys(packing, rows, [&](auto keys) {
    for (size_t row = 0; row < count; ++row) {
      u64 hash = 0;
      for (size_t at = 0; at < keys.words; ++at) hash = mix_hash(hash, keys.word(at, row));
      hashes[row] = hash;
    }
  });
}

u64 hash_key(std::span<const u64> key) {
  u64 hash = 0;
  for (const u64 word : key) hash = mix_hash(hash, word);
  return hash;
}

void Entries::reserve(size_t more) {
  if (2 * (size_ + more) <= index_.size()) return;
  const size_t capacity = std::bit_ceil(size_ + more);
  if (u64{capacity} * stride_ > ~u32{0})
    fail(ErrorKind::Unsupported, "more than {} groups that share a partition", size_);
  index_.assign(2 * capacity, 0);
  Buffer<u64> words(capacity * stride_);
  std::copy_n(words_.begin(), size_ * stride_, words.begin());
  words_ = std::move(words);
  const auto mask = static_cast<u32>(index_.size() - 1);
  for (u32 entry = 0; entry < size_; ++entry) {
    const u64 hash = hash_key(at(entry).first(packing_.key_words()));
    u32 place = static_cast<u32>(hash) & mask;
    while (index_[place] != 0) place = (place + 1) & mask;
    index_[place] = (tag_of(hash) & ~mask) | (entry + 1);
  }
}

void Entries::find_or_add(const PackedRows& rows, u32 count, u32* offsets) {
  reserve(count);
  BatchArray<u64> hashes;
  hash_keys(packing_, rows, count, hashes.data());
  const auto mask = static_cast<u32>(index_.size() - 1);
  const auto stride = static_cast<u32>(stride_);
  u32* const index = index_.data();
  u64* const words = words_.data();
  auto size = static_cast<u32>(size_);
  std::fill_n(words + (size_ * stride), size_t{count} * stride, 0);
  for (u32 row = 0; row < count; ++row) __builtin_prefetch(index + (hashes[row] & mask));
  with_keys(packing_, rows, [&](auto keys) {
    for (u32 row = 0; row < count; ++row) {
      const u32 tag = tag_of(hashes[row]) & ~mask;
      for (u32 place = static_cast<u32>(hashes[row]) & mask;; place = (place + 1) & mask) {
        const u32 held = index[place];
        if (held == 0) {
          offsets[row] = size * stride;
          keys.copy(row, words + offsets[row]);
          index[place] = tag | ++size;
          break;
        }
        offsets[row] = ((held & mask) - 1) * stride;
        if ((held & ~mask) == tag && keys.match(row, words + offsets[row])) break;
      }
    }
  });
  size_ = size;
}

FrequentKeys::FrequentKeys(const RowPacking& packing, size_t state_words, size_t places)
    : packing_(packing),
      stride_(packing.key_words() + state_words),
      words_((std::min(places, kFrequentWords / stride_) + kBatchRows + kIdleEntries) * stride_),
      places_(places, Place{}) {
  std::fill_n(words_.begin(), kIdleEntries * stride_, 0);
}

u32 FrequentKeys::find(const PackedRows& rows, const u64* hashes, u32 count, u32* offsets,
                       u32* misses) {
  const size_t mask = places_.size() - 1;
  const auto stride = static_cast<u32>(stride_);
  Place* const places = places_.data();
  u64* const words = words_.data();
  u32 found = 0;
  with_keys(packing_, rows, [&](auto keys) {
    u32 missed = 0;
    for (u32 row = 0; row < count; ++row) {
      Place& place = places[hashes[row] & mask];
      const u32 tag = tag_of(hashes[row]) | 1;
      // Whether a row hits is often a toss-up, so only an admission branches.
      u32 hits = static_cast<u32>(keys.match(row, words + place.offset)) &
                 static_cast<u32>(place.offset != 0);
      if ((place.last_miss | (0 - hits)) == tag && hits == 0) [[unlikely]] {
        place.offset = static_cast<u32>(size_++) * stride;
        std::fill_n(words + place.offset, stride, 0);
        keys.copy(row, words + place.offset);
        hits = 1;
      }
      const u32 if_missed = hits - 1;
      place.last_miss = tag & if_missed;
      offsets[row] = (place.offset & ~if_missed) | (row % kIdleEntries * stride & if_missed);
      misses[missed] = row;
      missed += 1 - hits;
    }
    found = missed;
  });
  return found;
}

}  // namespace sluice::cpu
