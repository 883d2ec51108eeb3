#include "sql/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/url.h"
#include "sql/limits.h"
#include "text/characters.h"

namespace sluice::sql {
namespace {

using text::count_characters;
using text::is_continuation;

}  // namespace

Error PlacedError::shown_in(std::string_view sql) const {
  constexpr size_t kContext = 60;  // Bytes shown on each side, since a line may be huge.
  const std::string hidden = with_secrets_hidden(sql);
  const std::string_view text = hidden;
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
                      count_characters(before.substr(line_start)) + 1, with_secrets_hidden(what()),
                      shown, std::string(caret, ' '))};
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

}  // namespace sluice::sql
