#include "text/keys.h"

#include <algorithm>
#include <functional>

#include "text/characters.h"

namespace sluice::text {
namespace {

// Further keys cost a cache miss for each stripe, and rule out next to nothing.
constexpr size_t kMostKeysEach = 24;
constexpr size_t kMostAlternatives = 32;

// Capitals count as small letters. Bytes outside ASCII take their bins, and those of controls.
constexpr u32 bin_of(u8 byte) {
  if (byte >= 0x80) return (byte & 31U) | ((byte & 32U) << 1);
  return byte >= 'A' && byte <= 'Z' ? byte + 32U : byte;
}

bool has_the_same_bins_in_any_case(char32_t character) {
  const CaseMap& fold = CaseMap::to(Case::Folded);
  const std::string own = encode({&character, 1});
  return std::ranges::all_of(fold.sources_of(fold(character)), [&](const std::string& other) {
    return std::ranges::equal(own, other, {}, bin_of, bin_of);
  });
}

void add_keys(std::u32string run, bool in_any_case, Method method, std::vector<u32>& keys) {
  if (method == Method::Frequency && in_any_case)
    std::erase_if(run, std::not_fn(has_the_same_bins_in_any_case));
  const std::string bytes = encode(run);
  for (KeyReader reader(method, bytes); !reader.done();)
    std::ranges::copy(reader.next(), std::back_inserter(keys));
}

}  // namespace

std::span<u32> KeyReader::next() {
  return std::span(keys_).first(method_ == Method::Trigram ? read_trigrams() : read_frequencies());
}

size_t KeyReader::read_frequencies() {
  static constexpr std::array<u8, 256> kBinOf = [] {
    std::array<u8, 256> bins{};
    for (size_t byte = 0; byte < bins.size(); ++byte) bins[byte] = bin_of(static_cast<u8>(byte));
    return bins;
  }();
  std::array<u32, kBins> counts{};
  for (const char byte : text_) ++counts[kBinOf[static_cast<u8>(byte)]];
  at_ = text_.size();
  size_t count = 0;
  for (u32 key = 0; key < 2 * kBins; ++key) {
    keys_[count] = key << (kKeyBits - 8);
    count += counts[key / 2] > key % 2 ? 1 : 0;
  }
  return count;
}

// Half of the trigrams in prose hold a space. Leaving them out makes room for two keys of each
// other.
size_t KeyReader::read_trigrams() {
  constexpr size_t kBatch = std::tuple_size_v<decltype(keys_)> / 2;
  const CaseMap& fold = CaseMap::to(Case::Folded);
  std::array<u64, kBatch> trigrams;
  size_t count = 0;
  size_t at = at_;
  u64 recent = recent_;
  u32 spaces = spaces_;
  for (const size_t end = std::min(at + kBatch, text_.size()); at < end;) {
    const char32_t own = next_character(text_, at);
    const char32_t folded = own < 0x80 ? own | (static_cast<u32>(own - 'A' < 26) << 5) : fold(own);
    recent = (recent << 21) | folded;
    spaces = (spaces << 1) | static_cast<u32>(folded == ' ');
    trigrams[count] = recent << 1;
    count += (spaces & 7) == 0 ? 1 : 0;
  }
  std::tie(at_, recent_, spaces_) = std::tuple(at, recent, spaces);
  for (size_t i = 0; i < count; ++i) {
    keys_[2 * i] = static_cast<u32>((trigrams[i] * 0x9e3779b97f4a7c15) >> (64 - kKeyBits));
    keys_[(2 * i) + 1] = static_cast<u32>((trigrams[i] * 0xd6e8feb86659fd93) >> (64 - kKeyBits));
  }
  return 2 * count;
}

SignatureFilter filter_for(const Needs& needs, Method method) {
  if (method == Method::Direct || needs.alternatives.size() > kMostAlternatives) return {};
  SignatureFilter filter;
  for (const Needs::Runs& runs : needs.alternatives) {
    std::vector<u32> keys;
    for (const std::u32string& run : runs) add_keys(run, needs.in_any_case, method, keys);
    if (keys.empty()) return {};
    std::ranges::sort(keys);
    keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    const size_t kept = std::min(keys.size(), kMostKeysEach);
    for (size_t i = 0; i < kept; ++i) filter.keys.push_back(keys[i * keys.size() / kept]);
    filter.keys.back() |= SignatureFilter::kLast;
  }
  return filter;
}

}  // namespace sluice::text
