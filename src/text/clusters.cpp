#include "text/clusters.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "text/characters.h"

namespace sluice::text {
namespace {

// As utf8proc numbers them, from its version 2.9 on.
enum Conjunct : u8 { NoConjunct, Linker, Consonant, Extender };

// The characters from `first` up to the next run's have these properties.
struct CharacterRun {
  u32 first : 21;
  u32 boundary : 6;  // A UTF8PROC_BOUNDCLASS.
  u32 conjunct : 2;
  u32 is_mark : 1;
};

struct BareLetter {
  char32_t accented;
  char32_t bare;
};

// The build writes these two from utf8proc, whose own tables are too large for a browser.
constexpr CharacterRun kCharacterRuns[] = {
#include "character_runs.inc"
};
constexpr BareLetter kBareLetters[] = {
#include "bare_letters.inc"
};

CharacterRun properties_of(char32_t character) {
  const auto start = [](CharacterRun run) -> char32_t { return run.first; };
  return *(std::ranges::upper_bound(kCharacterRuns, character, {}, start) - 1);
}

// The rules that look only at two neighbours.
bool stay_together(u32 before, u32 after) {
  const auto is_control = [](u32 kind) {
    return kind >= UTF8PROC_BOUNDCLASS_CR && kind <= UTF8PROC_BOUNDCLASS_CONTROL;
  };
  if (is_control(before) || is_control(after))
    return before == UTF8PROC_BOUNDCLASS_CR && after == UTF8PROC_BOUNDCLASS_LF;
  if (after == UTF8PROC_BOUNDCLASS_EXTEND || after == UTF8PROC_BOUNDCLASS_ZWJ ||
      after == UTF8PROC_BOUNDCLASS_SPACINGMARK)
    return true;
  switch (before) {
    case UTF8PROC_BOUNDCLASS_PREPEND: return true;
    case UTF8PROC_BOUNDCLASS_L:
      return after >= UTF8PROC_BOUNDCLASS_L && after <= UTF8PROC_BOUNDCLASS_LVT &&
             after != UTF8PROC_BOUNDCLASS_T;
    case UTF8PROC_BOUNDCLASS_V:
    case UTF8PROC_BOUNDCLASS_LV:
      return after == UTF8PROC_BOUNDCLASS_V || after == UTF8PROC_BOUNDCLASS_T;
    case UTF8PROC_BOUNDCLASS_T:
    case UTF8PROC_BOUNDCLASS_LVT: return after == UTF8PROC_BOUNDCLASS_T;
    default: return false;
  }
}

// The rules that look further back: for flags, joined emoji and Indic conjuncts.
class ClusterSoFar {
 public:
  [[nodiscard]] bool takes(CharacterRun next) const {
    return stay_together(last_, next.boundary) ||
           (half_flag_ && next.boundary == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR) ||
           (emoji_ && last_ == UTF8PROC_BOUNDCLASS_ZWJ &&
            next.boundary == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC) ||
           (linked_ && next.conjunct == Consonant);
  }

  void add(CharacterRun next) {
    const bool extends =
        next.boundary == UTF8PROC_BOUNDCLASS_EXTEND || next.boundary == UTF8PROC_BOUNDCLASS_ZWJ;
    half_flag_ = !half_flag_ && next.boundary == UTF8PROC_BOUNDCLASS_REGIONAL_INDICATOR;
    emoji_ = next.boundary == UTF8PROC_BOUNDCLASS_EXTENDED_PICTOGRAPHIC ||
             (emoji_ && extends && last_ != UTF8PROC_BOUNDCLASS_ZWJ);
    if (next.conjunct == Linker) {
      linked_ = consonant_;
    } else if (next.conjunct != Extender) {
      consonant_ = next.conjunct == Consonant;
      linked_ = false;
    }
    last_ = next.boundary;
  }

 private:
  u32 last_ = 0;
  bool half_flag_ = false;
  bool emoji_ = false;
  bool consonant_ = false;
  bool linked_ = false;
};

}  // namespace

size_t first_cluster_bytes(std::string_view text) {
  if (text.size() == 1 || (text[0] != '\r' && is_ascii(text.substr(0, 2)))) return 1;
  size_t end = 0;
  ClusterSoFar cluster;
  cluster.add(properties_of(next_character(text, end)));
  for (size_t at = end; at < text.size(); end = at) {
    const CharacterRun next = properties_of(next_character(text, at));
    if (!cluster.takes(next)) break;
    cluster.add(next);
  }
  return end;
}

std::string_view strip_accents(std::string_view text, std::string& scratch) {
  scratch.clear();
  for (size_t at = 0; at < text.size();) {
    char32_t character = next_character(text, at);
    if (character >= kBareLetters[0].accented) {
      if (properties_of(character).is_mark != 0) continue;
      const auto* const found =
          std::ranges::lower_bound(kBareLetters, character, {}, &BareLetter::accented);
      if (found != std::end(kBareLetters) && found->accented == character) character = found->bare;
    }
    append_character(scratch, character);
  }
  return scratch;
}

}  // namespace sluice::text
