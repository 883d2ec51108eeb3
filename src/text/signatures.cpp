#include "text/signatures.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "text/simd.h"

namespace sluice::text {
namespace {

constexpr u64 kRowBytes = 4 * kStripeWords;
constexpr u64 kOrderRows = 2 * kStripeDocuments / kRowBytes;

// What the stripes of both methods may have between them, after headers and the order.
u64 affordable_rows(const Corpus& corpus) {
  const u64 all = corpus.memory_bytes() / 4 / kRowBytes;
  const u64 headers = u64{corpus.blocks()} * 2 * SignatureBlock::kOrderWord / kStripeWords;
  // One more for each stripe, since every stripe of trigrams has a row whatever its text.
  return all - std::min(all, headers + (corpus.stripes() * (kOrderRows + 1)));
}

u32 stripes_of(const Corpus& corpus, u32 block) {
  return std::min(kBlockStripes, corpus.stripes() - (block * kBlockStripes));
}

SignatureBlock blank_trigram_block(const Corpus& corpus, u32 block) {
  const auto documents = corpus.run(block * kBlockDocuments, kBlockDocuments);
  std::vector<u64> by_length(documents.size());
  for (size_t i = 0; i < documents.size(); ++i) by_length[i] = (u64{documents[i].size()} << 16) | i;
  std::ranges::sort(by_length);
  std::vector<u16> order(size_t{stripes_of(corpus, block)} * kStripeDocuments);
  std::vector<u64> bytes(stripes_of(corpus, block));
  for (size_t column = 0; column < by_length.size(); ++column) {
    order[column] = static_cast<u16>(by_length[column]);
    bytes[column / kStripeDocuments] += by_length[column] >> 16;
  }
  const u64 affordable = affordable_rows(corpus);
  const u64 left =
      affordable - std::min(affordable, u64{frequency_rows(corpus)} * corpus.stripes());
  std::vector<u32> rows;
  for (const u64 own : bytes) {
    const auto share = static_cast<u64>(u128{left} * own / std::max<u64>(corpus.bytes, 1));
    rows.push_back(static_cast<u32>(std::min<u64>(share + 1, SignatureBlock::kMostRows)));
  }
  return {rows, order};
}

using StripeBits = std::array<u32, kStripeWords>;

StripeBits filter_stripe(const SignatureBlock& block, u32 stripe, const SignatureFilter& filter) {
  const u32 rows = block.rows(stripe);
  const u32* const matrix = block.matrix(stripe);
  StripeBits passed{};
  StripeBits lacking{};
  for (const u32 key : filter.keys) {
    const u32* const row = matrix + (SignatureBlock::row_of(key, rows) * kStripeWords);
    for (size_t word = 0; word < kStripeWords; ++word) lacking[word] |= ~row[word];
    if ((key & SignatureFilter::kLast) == 0) continue;
    for (size_t word = 0; word < kStripeWords; ++word) passed[word] |= ~lacking[word];
    lacking = {};
  }
  return passed;
}

}  // namespace

SignatureBlock::SignatureBlock(std::span<const u32> rows_by_stripe, std::span<const u16> order) {
  u32 start = kOrderWord + static_cast<u32>(order.size() / 2);
  words.resize(start + (kStripeWords * std::reduce(rows_by_stripe.begin(), rows_by_stripe.end())));
  for (u32 stripe = 0; stripe <= kBlockStripes; ++stripe) {
    words[stripe] = start;
    if (stripe < rows_by_stripe.size()) start += kStripeWords * rows_by_stripe[stripe];
  }
  for (size_t column = 0; column < order.size(); ++column)
    words[kOrderWord + (column / 2)] |= u32{order[column]} << (column % 2 * 16);
}

u64 Signatures::bytes() const {
  u64 words = 0;
  for (const SignatureBlock& block : blocks) words += block.words.size();
  return 4 * words;
}

u32 frequency_rows(const Corpus& corpus) {
  const u64 half = affordable_rows(corpus) / 2 / corpus.stripes();
  return static_cast<u32>(std::bit_floor(std::clamp<u64>(half, 1, 2 * kBins)));
}

SignatureBlock blank_frequency_block(const Corpus& corpus, u32 block) {
  return {std::vector<u32>(stripes_of(corpus, block), frequency_rows(corpus)), {}};
}

SignatureBlock sign_block(const Corpus& corpus, u32 block, Method method) {
  SignatureBlock result = method == Method::Trigram ? blank_trigram_block(corpus, block)
                                                    : blank_frequency_block(corpus, block);
  const auto documents = corpus.run(block * kBlockDocuments, kBlockDocuments);
  // One word of each row, side by side, so that they stay in the cache.
  std::vector<u32> words;
  for (u32 first = 0; first < documents.size(); first += 32) {
    const u32 stripe = first / kStripeDocuments;
    const u32 rows = result.rows(stripe);
    words.assign(rows, 0);
    for (u32 column = first; column < std::min<size_t>(first + 32, documents.size()); ++column) {
      if (column + 2 < documents.size()) prefetch(documents[result.document_at(column + 2)]);
      for (KeyReader reader(method, documents[result.document_at(column)]); !reader.done();) {
        // In one loop, each load would wait for the address of the store before it.
        const std::span<u32> keys = reader.next();
        for (u32& key : keys) key = SignatureBlock::row_of(key, rows);
        for (const u32 row : keys) words[row] |= u32{1} << (column - first);
      }
    }
    u32* const place = result.matrix(stripe) + (first / 32 % kStripeWords);
    for (u32 row = 0; row < rows; ++row) place[row * kStripeWords] = words[row];
  }
  return result;
}

void filter_block(const SignatureBlock& block, const SignatureFilter& filter,
                  std::span<u32> candidates) {
  // The rows are read first, so that their cache misses overlap.
  std::array<u32, kBlockStripes * kStripeWords> by_column;
  for (u32 stripe = 0; stripe * kStripeWords < candidates.size(); ++stripe)
    std::ranges::copy(filter_stripe(block, stripe, filter), &by_column[stripe * kStripeWords]);
  if (!block.is_sorted()) {
    std::copy_n(by_column.begin(), candidates.size(), candidates.begin());
    return;
  }
  std::ranges::fill(candidates, 0);
  for (u32 word = 0; word < candidates.size(); ++word) {
    for (u32 bits = by_column[word]; bits != 0; bits &= bits - 1) {
      const u32 document = block.document_at((32 * word) + std::countr_zero(bits));
      candidates[document / 32] |= u32{1} << (document % 32);
    }
  }
}

// Takes one stripe from each place in a block, which for trigrams is each class of lengths. A
// stripe's rows tell how much text it has.
Passing sample(const Corpus& corpus, const Signatures& signatures, const SignatureFilter& filter) {
  Passing passed{0, 0};
  Passing all{0, 0};
  const u32 whole_blocks = std::max(corpus.size() / kBlockDocuments, 1U);
  for (u32 stripe = 0; stripe < stripes_of(corpus, 0); ++stripe) {
    const SignatureBlock& block = signatures.blocks[stripe * whole_blocks / kBlockStripes];
    const double documents =
        std::min(kStripeDocuments, corpus.size() - (stripe * kStripeDocuments));
    const double count = simd::count_bits(filter_stripe(block, stripe, filter));
    passed.documents += count;
    all.documents += documents;
    passed.bytes += block.rows(stripe) * count / documents;
    all.bytes += block.rows(stripe);
  }
  return {passed.documents / all.documents, passed.bytes / all.bytes};
}

}  // namespace sluice::text
