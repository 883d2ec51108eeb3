// Signatures are stored sliced: a stripe is a matrix with a column for each document, and a key
// sets a bit in one row. A search reads only its own keys' rows, a cache line for 512 documents
// each.
//
// A long document has more trigrams, and needs more rows. So for trigrams each block's documents
// are sorted by length, and a stripe has rows in proportion to its text.
#pragma once

#include "text/corpus.h"
#include "text/keys.h"

namespace sluice::text {

// Words, laid out as kernels read them:
//
//   where each stripe's rows start, and where the last one's end
//   if sorted, from `kOrderWord`: each column's document, in 16 bits
//   the rows
class SignatureBlock {
 public:
  static constexpr u32 kOrderWord = 48;
  static constexpr u32 kMostRows = (u32{1} << (32 - kKeyBits)) - 1;

  SignatureBlock() = default;
  // No bit is set. `order` is empty for documents in their own order.
  SignatureBlock(std::span<const u32> rows_by_stripe, std::span<const u16> order);

  [[nodiscard]] static u32 row_of(u32 key, u32 rows) {
    return ((key & ~SignatureFilter::kLast) * rows) >> kKeyBits;
  }
  [[nodiscard]] u32 rows(u32 stripe) const {
    return (words[stripe + 1] - words[stripe]) / kStripeWords;
  }
  [[nodiscard]] u32* matrix(u32 stripe) { return words.data() + words[stripe]; }
  [[nodiscard]] const u32* matrix(u32 stripe) const { return words.data() + words[stripe]; }
  [[nodiscard]] bool is_sorted() const { return words[0] != kOrderWord; }
  [[nodiscard]] u32 document_at(u32 column) const {
    return is_sorted() ? (words[kOrderWord + (column / 2)] >> (column % 2 * 16)) & 0xffff : column;
  }

  std::vector<u32> words;
};

struct Signatures {
  std::vector<SignatureBlock> blocks;

  [[nodiscard]] u64 bytes() const;
};

// Both methods' signatures together stay within a quarter of `Corpus::memory_bytes`, unless that
// is less than one row. Every stripe of frequencies has the same rows; with fewer than 256, bins
// merge.
[[nodiscard]] u32 frequency_rows(const Corpus& corpus);
[[nodiscard]] SignatureBlock blank_frequency_block(const Corpus& corpus, u32 block);
[[nodiscard]] SignatureBlock sign_block(const Corpus& corpus, u32 block, Method method);

// Writes the block's share of a `DocumentSet`.
void filter_block(const SignatureBlock& block, const SignatureFilter& filter,
                  std::span<u32> candidates);

// Of the documents and of their text, what a filter passes.
struct Passing {
  double documents = 1;
  double bytes = 1;
};
// From a few stripes.
[[nodiscard]] Passing sample(const Corpus& corpus, const Signatures& signatures,
                             const SignatureFilter& filter);

}  // namespace sluice::text
