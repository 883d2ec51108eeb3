// Small edits of kernel text, from which dialects are made.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace sluice::gpu {

using Renames = std::map<std::string_view, std::string_view>;

// Replaces whole names only.
[[nodiscard]] std::string rename(std::string_view text, const Renames& renames);
// The place of the bracket or brace that closes the one at `open`.
[[nodiscard]] size_t closing_of(std::string_view text, size_t open);
// Writes out each turn of every `unrolled for`, for a language that cannot ask its compiler to.
[[nodiscard]] std::string unroll(std::string text);

}  // namespace sluice::gpu
