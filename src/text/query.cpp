#include "text/query.h"

#include "text/characters.h"
#include "text/regex.h"

namespace sluice::text {
namespace {

Needs needs_of(const Pattern& pattern) {
  Needs::Runs runs;
  for (const std::u32string& piece : pattern.pieces) {
    runs.emplace_back();
    for (const char32_t character : piece) {
      if (character == Pattern::kAny) {
        runs.emplace_back();
      } else {
        runs.back() += character;
      }
    }
  }
  return {{std::move(runs)}};
}

// An edit spoils at most one part of the target, so of one more part than edits, one survives.
Needs needs_of(const Nearby& nearby) {
  const std::u32string target = decode(nearby.target);
  if (nearby.most >= target.size()) return {};
  const auto parts = static_cast<size_t>(nearby.most) + 1;
  Needs needs;
  for (size_t part = 0, start = 0; part < parts; ++part) {
    const size_t size = (target.size() - start) / (parts - part);
    needs.alternatives.push_back({target.substr(start, size)});
    start += size;
  }
  return needs;
}

}  // namespace

std::optional<Pattern> parse_like(std::string_view like, std::optional<char> escape) {
  Pattern pattern{std::vector<std::u32string>(1)};
  auto& pieces = pattern.pieces;
  for (size_t at = 0; at < like.size();) {
    if (like[at] == escape) {
      if (++at == like.size()) return std::nullopt;
      pieces.back() += next_character(like, at);
    } else if (const char32_t character = next_character(like, at); character != '%') {
      pieces.back() += character == '_' ? Pattern::kAny : character;
    } else if (pieces.size() == 1 || !pieces.back().empty()) {
      pieces.emplace_back();
    }
  }
  return pattern;
}

Needs needs_of(const Query& query) {
  Needs needs = std::visit([](const auto& test) { return needs_of(test); }, query.test);
  needs.in_any_case |= query.document_case != Case::Kept;
  return needs;
}

}  // namespace sluice::text
