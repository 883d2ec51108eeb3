// Characters that combine with their neighbours: accents, and what a reader sees as one character.
#pragma once

#include <string>
#include <string_view>

namespace sluice::text {

// The length of the first extended grapheme cluster, by Unicode's annex 29. The text is not empty.
[[nodiscard]] std::size_t first_cluster_bytes(std::string_view text);

// Drops the marks, also those that are part of a letter. The result is in `scratch`.
[[nodiscard]] std::string_view strip_accents(std::string_view text, std::string& scratch);

}  // namespace sluice::text
