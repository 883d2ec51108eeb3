#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/workers.h"

namespace sluice::text {

// Documents are handled in stripes, whose bits fill a cache line, and in blocks of stripes.
inline constexpr u32 kStripeDocuments = 512;
inline constexpr u32 kStripeWords = kStripeDocuments / 32;
inline constexpr u32 kBlockStripes = 32;
inline constexpr u32 kBlockDocuments = kBlockStripes * kStripeDocuments;

// A bit for each document, in whole stripes, and one more word so that the code of NULL has one.
struct DocumentSet {
  // Only the last word is written.
  explicit DocumentSet(u32 stripes) : words((size_t{stripes} * kStripeWords) + 1) {
    words.back() = 0;
  }

  [[nodiscard]] bool has(u32 document) const {
    return ((words[document / 32] >> (document % 32)) & 1) != 0;
  }
  [[nodiscard]] std::span<u32> stripe_words() { return std::span(words).first(words.size() - 1); }

  Buffer<u32> words;
  u32 count = 0;
};

using DocumentSetPtr = std::shared_ptr<const DocumentSet>;

// Its start. A count of lines that followed the length would be a branch that is hard to predict.
template <size_t kLines = 2>
void prefetch(std::string_view document) {
  constexpr size_t kLine = 64;
  for (size_t line = 0; line < kLines; ++line)
    __builtin_prefetch(document.data() + std::min(line * kLine, document.size()), 0, 2);
}

// A column's distinct values, measured.
struct Corpus {
  // A GPU reads documents in units of this many bytes, and leaves longer ones to the host: one of
  // its threads could take seconds over them.
  static constexpr size_t kUnitBytes = 16;
  static constexpr size_t kLongestOnGpu = size_t{64} << 10;

  // `owner` keeps the documents alive.
  Corpus(std::span<const std::string_view> documents, std::shared_ptr<const void> owner,
         Workers& workers);

  [[nodiscard]] u32 size() const { return static_cast<u32>(documents.size()); }
  [[nodiscard]] u32 stripes() const { return ceil_div(size(), kStripeDocuments); }
  [[nodiscard]] u32 blocks() const { return ceil_div(size(), kBlockDocuments); }
  [[nodiscard]] std::span<const std::string_view> run(u32 first, u32 most) const {
    return documents.subspan(first, std::min(most, size() - first));
  }
  // What the text and its views take.
  [[nodiscard]] u64 memory_bytes() const { return bytes + documents.size_bytes(); }
  [[nodiscard]] static u32 units_of(std::string_view document) {
    return document.size() > kLongestOnGpu ? 0 : ceil_div<u32>(document.size(), kUnitBytes);
  }

  std::span<const std::string_view> documents;
  std::shared_ptr<const void> owner;
  u64 bytes = 0;
  std::vector<u64> units_before;  // Of each stripe, and of the end.
  std::vector<u32> long_documents;
};

}  // namespace sluice::text
