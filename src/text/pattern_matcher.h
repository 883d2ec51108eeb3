#pragma once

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
  // Drops the text up to the end of the first match.
  bool skip_past(const Piece& piece, std::string_view& text) const;
  bool skip_past_steadily(std::u32string_view characters, std::string_view& text) const;

  const CaseMap& map_;
  bool is_whole_;
  std::u32string start_;
  std::u32string end_;
  std::vector<Piece> middle_;
};

}  // namespace sluice::text
