#pragma once

#include <optional>
#include <vector>

#include "text/query.h"

namespace sluice::text {

// A pattern as a table in which every byte costs the same two lookups, so that threads which step
// through different documents stay in step. Letter case and _ are in the table.
//
//   state = start;  for each byte: state = table[state + table[byte]];
//   matched = table[state + kVerdict] != 0;
struct Automaton {
  static constexpr u8 kPadding = 0xff;  // UTF-8 has no such byte, and it changes no state.
  static constexpr u32 kVerdict = 0;

  std::vector<u32> table;
  u32 start = 0;
  u32 first_open = 0;  // No byte leads out of a state below it.
  // If any stretch of a document that holds the pattern makes it a match: the longest such.
  std::optional<u32> longest_match;
};

// Nothing if it would be too large, as when many _ follow a letter.
[[nodiscard]] std::optional<Automaton> build_automaton(const Pattern& pattern, Case document_case);

}  // namespace sluice::text
