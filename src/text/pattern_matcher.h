#pragma once

#include <array>
#include <cstring>
#include <optional>

#include "text/query.h"
#include "text/simd.h"

namespace sluice::text {

// Takes each piece at the first place where it fits. No later place could do better, so nothing is
// tried twice, and the time is linear in the text. The text is never copied to change its case.
class PatternMatcher {
 public:
  PatternMatcher(const Pattern& pattern, Case document_case);

  [[nodiscard]] bool matches(std::string_view text) const;
  // False only for a text that cannot match. It has no branch on the text's bytes.
  [[nodiscard]] bool may_end_well(std::string_view text) const {
    u64 tail = last_bytes_;
    if (text.size() >= sizeof(tail))
      std::memcpy(&tail, &*(text.end() - sizeof(tail)), sizeof(tail));
    return (tail & last_mask_) == last_bytes_;
  }
  [[nodiscard]] bool knows_its_end() const { return last_mask_ != 0; }

 private:
  // A search looks for three rare bytes of a piece's anchor, the part where it knows their
  // distances.
  struct Piece {
    std::u32string characters;
    std::optional<std::string> bytes;  // If nothing else matches.
    size_t before_anchor = 0;          // In characters.
    simd::Probes probes;
    size_t reach = 0;  // The probes' largest offset.
  };

  [[nodiscard]] Piece prepare(const std::u32string& characters) const;
  // Each moves `at` over a match that starts there, or ends there.
  bool skip_forwards(std::u32string_view characters, std::string_view text, size_t& at) const;
  bool skip_backwards(std::u32string_view characters, std::string_view text, size_t& at) const;
  // Drops a match of the start and one of the end.
  bool skip_ends(std::string_view& text) const;
  // Drops the text up to the end of the first match.
  bool skip_past(const Piece& piece, std::string_view& text) const;
  bool skip_past_steadily(std::u32string_view characters, std::string_view& text) const;

  const CaseMap& map_;
  bool is_whole_;
  std::u32string start_;
  std::u32string end_;
  std::optional<std::array<std::string, 2>> end_bytes_;  // Of both, if nothing else matches.
  u64 last_bytes_ = 0;                                   // Of a match, as far as they are known.
  u64 last_mask_ = 0;
  std::vector<Piece> middle_;
};

}  // namespace sluice::text
