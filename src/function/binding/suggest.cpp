#include "function/binding/suggest.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "storage/catalog.h"

namespace sluice::binding {
namespace {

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

}  // namespace sluice::binding
