#include "text/pattern_matcher.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "text/characters.h"

namespace sluice::text {
namespace {

// Roughly how much of prose a byte makes up, in a language that uses it.
constexpr std::array<float, 256> kShares = [] {
  constexpr std::string_view kCommonFirst = " etaoinsrhldcumfpgwyb,.vk";
  std::array<float, 256> shares{};
  for (size_t byte = 0; byte < shares.size(); ++byte) shares[byte] = byte < 0x80 ? 0.002F : 0.02F;
  for (size_t lead = 0xc2; lead < 0xf0; ++lead) shares[lead] = 0.15F;
  float share = 0.14F;
  for (const char letter : kCommonFirst) {
    shares[static_cast<u8>(letter)] = share;
    share *= 0.88F;
  }
  return shares;
}();

struct Trial {
  simd::Probe probe;
  float share = 1;  // Of places that pass it.
};

// Passes byte `index` of every spelling.
Trial trial_of(const std::vector<std::string>& spellings, size_t index, size_t offset) {
  const auto first = static_cast<u8>(spellings.front()[index]);
  u8 ignored = 0;
  for (const std::string& spelling : spellings) ignored |= first ^ static_cast<u8>(spelling[index]);
  Trial trial{{offset, ignored, static_cast<u8>(first | ignored)}, 0};
  for (u8 bits = ignored;; bits = (bits - 1) & ignored) {
    trial.share += kShares[trial.probe.value ^ bits];
    if (bits == 0) return trial;
  }
}

// The most telling bytes of a stretch of characters.
struct Anchor {
  size_t first_character = 0;
  size_t bytes = 0;
  std::array<Trial, std::tuple_size_v<simd::Probes>> trials;

  void offer(const Trial& trial) {
    Trial& worst = *std::ranges::max_element(trials, {}, &Trial::share);
    if (trial.share < worst.share) worst = trial;
  }
  [[nodiscard]] float share() const {
    float product = 1;
    for (const Trial& trial : trials) product *= trial.share;
    return product;
  }
};

}  // namespace

PatternMatcher::PatternMatcher(const Pattern& pattern, Case document_case)
    : map_(CaseMap::to(document_case)),
      is_whole_(pattern.pieces.size() == 1),
      start_(pattern.pieces.front()) {
  if (!is_whole_) end_ = pattern.pieces.back();
  if (document_case == Case::Kept && (start_ + end_).find(Pattern::kAny) == std::u32string::npos) {
    const std::string& end = end_bytes_.emplace(std::array{encode(start_), encode(end_)}).back();
    for (const char byte : end) {
      last_bytes_ = (last_bytes_ >> 8) | (u64{static_cast<u8>(byte)} << 56);
      last_mask_ = (last_mask_ >> 8) | (u64{0xff} << 56);
    }
  }
  for (size_t piece = 1; piece + 1 < pattern.pieces.size(); ++piece)
    middle_.push_back(prepare(pattern.pieces[piece]));
}

// An anchor ends at a _, or with the first byte of a letter whose cases differ in length, as k and
// the kelvin sign do.
PatternMatcher::Piece PatternMatcher::prepare(const std::u32string& characters) const {
  Anchor best;
  Anchor anchor;
  bool is_exact = true;
  for (size_t index = 0; index < characters.size(); ++index) {
    std::vector<std::string> spellings;
    if (characters[index] != Pattern::kAny) spellings = map_.sources_of(characters[index]);
    is_exact &= spellings.size() == 1 && &map_ == &CaseMap::to(Case::Kept);
    const bool is_steady = !spellings.empty() && std::ranges::all_of(spellings, [&](auto& each) {
      return each.size() == spellings.front().size();
    });
    const size_t known =
        is_steady ? spellings.front().size() : std::min<size_t>(spellings.size(), 1);
    for (size_t byte = 0; byte < known; ++byte)
      anchor.offer(trial_of(spellings, byte, anchor.bytes++));
    if (anchor.share() < best.share()) best = anchor;
    if (!is_steady) anchor = {.first_character = index + 1};
  }
  Piece piece{characters, is_exact ? std::optional(encode(characters)) : std::nullopt,
              best.first_character};
  std::ranges::transform(best.trials, piece.probes.begin(), &Trial::probe);
  piece.reach = std::ranges::max(piece.probes, {}, &simd::Probe::offset).offset;
  return piece;
}

bool PatternMatcher::skip_forwards(std::u32string_view characters, std::string_view text,
                                   size_t& at) const {
  return std::ranges::all_of(characters, [&](char32_t wanted) {
    return at < text.size() &&
           (map_(next_character(text, at)) == wanted || wanted == Pattern::kAny);
  });
}

bool PatternMatcher::skip_backwards(std::u32string_view characters, std::string_view text,
                                    size_t& at) const {
  return std::all_of(characters.rbegin(), characters.rend(), [&](char32_t wanted) {
    return at > 0 && (map_(previous_character(text, at)) == wanted || wanted == Pattern::kAny);
  });
}

bool PatternMatcher::skip_past(const Piece& piece, std::string_view& text) const {
  if (text.size() <= piece.reach) return false;
  const size_t places = text.size() - piece.reach;
  const std::u32string_view characters = piece.characters;
  for (size_t place = 0, misses = 0;; ++place, ++misses) {
    // In periodic text, a long piece may nearly match everywhere.
    if (misses > 64 && u64{misses} * characters.size() > u64{16} * text.size())
      return skip_past_steadily(characters, text);
    place = simd::find(text.data(), place, places, piece.probes);
    if (place == places) return false;
    size_t start = place;
    size_t end = place;
    if (piece.bytes) {
      if (!text.substr(place).starts_with(*piece.bytes)) continue;
      end += piece.bytes->size();
    } else if (is_continuation(text[place]) ||
               !skip_forwards(characters.substr(piece.before_anchor), text, end) ||
               !skip_backwards(characters.substr(0, piece.before_anchor), text, start)) {
      continue;
    }
    text.remove_prefix(end);
    return true;
  }
}

// Shift-and: bit i of `reached` is set where the first i + 1 characters have just matched.
bool PatternMatcher::skip_past_steadily(std::u32string_view characters,
                                        std::string_view& text) const {
  using Bits = std::vector<u64>;
  const auto set = [](Bits& bits, size_t index) { bits[index / 64] |= u64{1} << (index % 64); };
  Bits reached(ceil_div<size_t>(characters.size(), 64));
  Bits for_others = reached;
  for (size_t index = 0; index < characters.size(); ++index) {
    if (characters[index] == Pattern::kAny) set(for_others, index);
  }
  std::unordered_map<char32_t, Bits> places;
  for (size_t index = 0; index < characters.size(); ++index)
    set(places.try_emplace(characters[index], for_others).first->second, index);

  const u64 last = u64{1} << ((characters.size() - 1) % 64);
  for (size_t at = 0; at < text.size();) {
    const auto own = places.find(map_(next_character(text, at)));
    const Bits& allowed = own == places.end() ? for_others : own->second;
    u64 carry = 1;
    for (size_t word = 0; word < reached.size(); ++word) {
      const u64 before = reached[word];
      reached[word] = ((before << 1) | std::exchange(carry, before >> 63)) & allowed[word];
    }
    if ((reached.back() & last) == 0) continue;
    text.remove_prefix(at);
    return true;
  }
  return false;
}

bool PatternMatcher::skip_ends(std::string_view& text) const {
  if (end_bytes_) {
    const auto& [start, end] = *end_bytes_;
    if (text.size() < start.size() + end.size() || !may_end_well(text) ||
        !text.starts_with(start) || !text.ends_with(end))
      return false;
    text = text.substr(start.size(), text.size() - start.size() - end.size());
    return true;
  }
  size_t at = 0;
  if (!skip_forwards(start_, text, at)) return false;
  text.remove_prefix(at);
  at = text.size();
  if (!skip_backwards(end_, text, at)) return false;
  text = text.substr(0, at);
  return true;
}

bool PatternMatcher::matches(std::string_view text) const {
  if (!skip_ends(text)) return false;
  if (is_whole_) return text.empty();
  return std::ranges::all_of(middle_, [&](const Piece& piece) { return skip_past(piece, text); });
}

}  // namespace sluice::text
