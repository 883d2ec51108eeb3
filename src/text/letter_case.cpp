#include "text/letter_case.h"

#include <algorithm>

#include "text/characters.h"

namespace sluice::text {
namespace {

struct Letter {
  char32_t self;
  char32_t lower;
  char32_t upper;
};

// Ascending. `cmake/write_letters.cpp` writes them, because utf8proc is not built for browsers.
constexpr Letter kLetters[] = {
#include "letters.inc"
};

}  // namespace

template <typename Mapping>
CaseMap::CaseMap(Mapping mapping) : pages_((std::rbegin(kLetters)->self / kPage) + 1), shifts_(1) {
  for (const Letter& letter : kLetters) {
    const char32_t result = mapping(letter);
    if (result == letter.self) continue;
    u8& page = pages_[letter.self / kPage];
    if (page == 0) {
      page = static_cast<u8>(shifts_.size());
      shifts_.emplace_back();
    }
    shifts_[page][letter.self % kPage] = result - letter.self;
    sources_.emplace_back(result, letter.self);
  }
  std::ranges::sort(sources_);
}

const CaseMap& CaseMap::to(Case target) {
  // Never destroyed, because a warm-up may be using them when the process exits.
  static const auto* const kMaps = [] {
    const CaseMap lower([](const Letter& letter) { return letter.lower; });
    const CaseMap upper([](const Letter& letter) { return letter.upper; });
    const CaseMap folded([&](const Letter& letter) { return lower(upper(letter.lower)); });
    return new std::array{CaseMap(), lower, upper, folded};
  }();
  return (*kMaps)[static_cast<size_t>(target)];
}

void CaseMap::apply(std::string_view text, std::string& out) const {
  out.clear();
  for (size_t at = 0; at < text.size();) append_character(out, (*this)(next_character(text, at)));
}

std::vector<std::string> CaseMap::sources_of(char32_t character) const {
  std::vector<std::string> sources;
  if ((*this)(character) == character) append_character(sources.emplace_back(), character);
  for (auto at = std::ranges::lower_bound(sources_, std::pair(character, char32_t{0}));
       at != sources_.end() && at->first == character; ++at)
    append_character(sources.emplace_back(), at->second);
  return sources;
}

}  // namespace sluice::text
