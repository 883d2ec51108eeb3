#include "sql/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "sql/limits.h"
#include "storage/catalog.h"
#include "text/characters.h"

namespace sluice::sql {
namespace {

using text::count_characters;
using text::is_continuation;

// Insertions, deletions, replacements and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
      if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

Error PlacedError::shown_in(std::string_view text) const {
  constexpr size_t kContext = 60;  // Bytes shown on each side, since a line may be huge.
  const std::string_view before = text.substr(0, offset_);
  const size_t line_start = before.rfind('\n') + 1;
  const size_t line_end = std::min(text.find_first_of("\r\n", offset_), text.size());
  size_t first = offset_ - std::min(offset_ - line_start, kContext);
  size_t last = std::min(line_end, offset_ + kContext);
  while (first < offset_ && is_continuation(text[first])) ++first;
  while (last < line_end && is_continuation(text[last])) ++last;

  std::string shown = first > line_start ? "..." : "";
  const size_t caret = shown.size() + count_characters(before.substr(first));
  shown += text.substr(first, last - first);
  if (last < line_end) shown += "...";
  std::ranges::replace(shown, '\t', ' ');
  return {kind(),
          fmt::format("line {}, column {}: {}\n  {}\n  {}^", std::ranges::count(before, '\n') + 1,
                      count_characters(before.substr(line_start)) + 1, what(), shown,
                      std::string(caret, ' '))};
}

void vfail_at(ErrorKind kind, size_t offset, fmt::string_view message, fmt::format_args args) {
  throw PlacedError(kind, offset, fmt::vformat(message, args));
}

void refuse_at(size_t offset, std::string_view feature) {
  fail_at(ErrorKind::Unsupported, offset, "{} is not supported", feature);
}

void refuse_nesting(size_t offset) {
  refuse_at(offset, fmt::format("nesting more than {} deep", kMostNesting));
}

void refuse_height(size_t offset) {
  refuse_at(offset, fmt::format("an expression more than {} levels deep", kMostSyntaxLevels));
}

std::string suggest(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kLongestCompared = 64;
  const std::string wanted = fold_name(name.substr(0, kLongestCompared));
  const size_t tolerated = (wanted.size() + 1) / 3;
  size_t least = tolerated + 1;
  std::string_view nearest;
  for (const std::string_view candidate : candidates) {
    const std::string folded = fold_name(candidate.substr(0, kLongestCompared));
    size_t distance = edit_distance(wanted, folded);
    // A part of a name, such as "delay" for "arrival_delay", is near whatever the rest costs.
    if (wanted.size() >= 3 && folded.find(wanted) != std::string::npos) {
      distance = std::min(distance, tolerated);
    }
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean \"{}\"?", nearest);
}

}  // namespace sluice::sql
