#include "cpu/partitions.h"

#include <utility>

namespace sluice::cpu {
namespace {

// Not a power of two, or the partitions' tails would share a few sets of the cache.
constexpr size_t kChunkWords = 1000;
constexpr size_t kFirstSlabWords = size_t{1} << 15;
constexpr size_t kLargestSlabWords = size_t{1} << 19;
constexpr size_t kLineWords = 8;

}  // namespace

Partitions::Partitions(size_t count, size_t row_words)
    : row_words_(row_words),
      chunk_rows_(std::max<size_t>(kChunkWords / row_words, 8)),
      tails_(count),
      lists_(count) {}

void Partitions::add_chunk(size_t partition) {
  const size_t words = chunk_rows_ * row_words_;
  if (slabs_.empty() || slab_used_ + words > slabs_.back().size()) {
    slabs_.emplace_back(std::max(words, std::clamp(words_, kFirstSlabWords, kLargestSlabWords)));
    slab_used_ = 0;
  }
  u64* const chunk = slabs_.back().data() + slab_used_;
  slab_used_ += words;
  words_ += words;
  lists_[partition].chunks.push_back(chunk);
  tails_[partition] = {chunk, chunk + words};
}

void Partitions::add_rows(const PackedRows& rows, const u32* homes, const u32* chosen, u32 count) {
  Tail* const tails = tails_.data();
  const BatchArray<u64>* const from = rows.data();
  with_small_count<3>(row_words_, [&](auto words) {
    for (u32 i = 0; i < count; ++i) {
      const u32 row = chosen != nullptr ? chosen[i] : i;
      Tail& tail = tails[homes[row]];
      if (tail.next == tail.end) [[unlikely]] {
        add_chunk(homes[row]);
      }
      u64* const to = tail.next;
      tail.next = to + words;
      // There are too many streams for the hardware to follow.
      __builtin_prefetch(to + kLineWords, 1, 2);
      for (size_t word = 0; word < words; ++word) to[word] = from[word][row];
    }
  });
}

void Partitions::add_entry(size_t partition, std::span<const u64> start,
                           std::span<const u64> rest) {
  Buffer<u64>& entries = lists_[partition].entries;
  for (const u64 word : start) entries.push_back(word);
  for (const u64 word : rest) entries.push_back(word);
  words_ += start.size() + rest.size();
}

size_t Partitions::rows_in(size_t partition) const {
  const auto unused = static_cast<size_t>(tails_[partition].end - tails_[partition].next);
  return (lists_[partition].chunks.size() * chunk_rows_) - (unused / row_words_);
}

void Partitions::for_batches(size_t partition, PackedRows& batch,
                             const std::function<void(u32)>& body) const {
  const std::vector<const u64*>& chunks = lists_[partition].chunks;
  size_t left = rows_in(partition);
  size_t filled = 0;
  for (size_t index = 0; index < chunks.size(); ++index) {
    const size_t rows = std::min(left, chunk_rows_);
    const u64* const from = chunks[index];
    const u64* const ahead = chunks[std::min(index + 1, chunks.size() - 1)];
    with_small_count<3>(row_words_, [&, to = batch.data()](auto words) {
      for (size_t first = 0; first < rows; first += kLineWords) {
        for (size_t word = 0; word < words; ++word)
          __builtin_prefetch(ahead + (first * words) + (word * kLineWords), 0, 2);
        for (size_t row = first; row < std::min(first + kLineWords, rows); ++row) {
          for (size_t word = 0; word < words; ++word)
            to[word][filled + row] = from[(row * words) + word];
        }
      }
    });
    left -= rows;
    filled += rows;
    if (left == 0 || filled + chunk_rows_ > kBatchRows)
      body(static_cast<u32>(std::exchange(filled, 0)));
  }
}

}  // namespace sluice::cpu
