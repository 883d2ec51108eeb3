#include "storage/encode/text_numbers.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "types/hashing.h"

namespace sluice {
namespace {

// Up to here a table is kept sparse, since a second probe is a mispredicted branch. Beyond it,
// probes miss the cache.
constexpr size_t kSmallTable = size_t{1} << 15;

template <typename Word>
bool same_ends(const char* a, const char* b, size_t size) {
  const auto word = [](const char* place) {
    Word value;
    std::memcpy(&value, place, sizeof(value));
    return value;
  };
  const size_t last = size - sizeof(Word);
  return ((word(a) ^ word(b)) | (word(a + last) ^ word(b + last))) == 0;
}

// For short texts, a call to memcmp costs more than the comparison.
bool same_text(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size() || size > 16 || size < 2) return a == b;
  if (size >= 8) return same_ends<u64>(a.data(), b.data(), size);
  return size >= 4 ? same_ends<u32>(a.data(), b.data(), size)
                   : same_ends<u16>(a.data(), b.data(), size);
}

}  // namespace

inline u32 TextNumbers::number_of(std::string_view text, u32 hash) {
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  for (; slots_[at].number != 0; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.hash == hash && same_text(texts_[slot.number - 1], text)) return slot.number;
  }
  texts_.push_back(text);
  const auto number = static_cast<u32>(texts_.size());
  slots_[at] = {hash, number};
  if (texts_.size() > slots_.size() / (slots_.size() <= kSmallTable ? 8 : 2)) grow();
  return number;
}

void TextNumbers::grow() {
  Buffer<Slot> larger(slots_.size() * (slots_.size() <= kSmallTable ? 8 : 2));
  const size_t mask = larger.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.number == 0) continue;
    size_t at = slot.hash & mask;
    while (larger[at].number != 0) at = (at + 1) & mask;
    larger[at] = slot;
  }
  slots_ = std::move(larger);
}

void TextNumbers::number(std::span<const std::string_view> texts, std::span<const State> states,
                         u32* out) {
  constexpr size_t kBatch = 64;
  const auto valid = [states](size_t row) { return states.empty() || states[row] == State::Valid; };
  const Hash<std::string_view> hash;
  for (size_t first = 0; first < texts.size(); first += kBatch) {
    const size_t end = std::min(first + kBatch, texts.size());
    const size_t mask = slots_.size() - 1;
    for (size_t row = first; row < end; ++row) {
      out[row] = valid(row) ? static_cast<u32>(hash(texts[row])) : 0;
      __builtin_prefetch(&slots_[out[row] & mask]);
    }
    // A probe loads a slot, a view and a text in turn. A batch's misses at each step can overlap.
    if (slots_.size() > kSmallTable) {
      std::array<u32, kBatch> likely;
      for (size_t row = first; row < end; ++row) {
        const Slot slot = slots_[out[row] & mask];
        likely[row - first] = (slot.number - 1) * static_cast<u32>(slot.number != 0);
        __builtin_prefetch(&texts_[likely[row - first]]);
      }
      for (size_t at = 0; at < end - first; ++at) __builtin_prefetch(texts_[likely[at]].data());
    }
    for (size_t row = first; row < end; ++row) {
      if (valid(row)) out[row] = number_of(texts[row], out[row]);
    }
  }
}

}  // namespace sluice
