// Text search, over the distinct values of a column, which are called documents:
//
//   Query       what a document must match
//   Needs       text that every match holds           needs_of
//   Signatures  phase 1: which documents may hold it  signatures.h
//   Matcher     phase 2 on the CPU                    matcher.h
//   Automaton   phase 2 on a GPU                      automaton.h
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "text/letter_case.h"

namespace sluice::text {

// A LIKE pattern, as the pieces between its % signs. The first must start the text and the last
// must end it; only those two may be empty. A single piece is the whole text.
struct Pattern {
  static constexpr char32_t kAny = 0xffffffff;  // What _ becomes.

  std::vector<std::u32string> pieces;

  bool operator==(const Pattern&) const = default;
};

// Nothing if the pattern ends with its escape character.
[[nodiscard]] std::optional<Pattern> parse_like(std::string_view like, std::optional<char> escape);

// In RE2's syntax. It may match anywhere.
struct Regex {
  std::string source;
  bool ignores_case = false;
  bool dot_matches_newline = false;
  bool is_literal = false;

  bool operator==(const Regex&) const = default;
};

// Text within `most` edits of `target`.
struct Nearby {
  std::string target;
  u64 most = 0;

  bool operator==(const Nearby&) const = default;
};

struct Query {
  std::variant<Pattern, Regex, Nearby> test;
  Case document_case = Case::Kept;  // A document is put in this case first.

  bool operator==(const Query&) const = default;
};

// Every match holds all the runs of one alternative. Without alternatives, nothing is known.
struct Needs {
  using Runs = std::vector<std::u32string>;

  std::vector<Runs> alternatives;
  bool in_any_case = false;
};

[[nodiscard]] Needs needs_of(const Query& query);

}  // namespace sluice::text
