// What a signature records of a document: a set of keys. A document that holds some text has every
// key of that text, so one that lacks a key cannot match.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "text/query.h"

namespace sluice::text {

enum class Method : u8 {
  Frequency,  // A histogram of bytes in 128 bins, whose counters saturate at two.
  Trigram,    // Hashes of each three characters in a word, with their case folded.
  Direct,     // No signature: every document is a candidate.
};

inline constexpr std::array<std::string_view, 3> kMethodNames = {"frequency", "trigram", "direct"};

inline constexpr u32 kKeyBits = 18;
inline constexpr u32 kBins = 128;

// Gives the keys of a text a batch at a time, in any order and with repeats.
class KeyReader {
 public:
  KeyReader(Method method, std::string_view text) : method_(method), text_(text) {}

  [[nodiscard]] bool done() const { return at_ == text_.size(); }
  // They last until the next call, and may be overwritten.
  [[nodiscard]] std::span<u32> next();

 private:
  [[nodiscard]] size_t read_frequencies();
  [[nodiscard]] size_t read_trigrams();

  Method method_;
  std::string_view text_;
  size_t at_ = 0;
  u64 recent_ = 0;  // 21 bits for each character, the latest lowest.
  u32 spaces_ = 3;  // A bit for each character, likewise.
  std::array<u32, 512> keys_;
};

// A document passes if it has all the keys up to one that is marked last, from the previous such.
struct SignatureFilter {
  static constexpr u32 kLast = u32{1} << 31;

  std::vector<u32> keys;  // Empty if this method could rule nothing out.
};

[[nodiscard]] SignatureFilter filter_for(const Needs& needs, Method method);

}  // namespace sluice::text
