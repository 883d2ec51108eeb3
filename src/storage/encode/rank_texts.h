#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "types/vector.h"

namespace sluice {

struct RankedTexts {
  Buffer<std::string_view> distinct;  // Sorted by bytes. They view what the input views.
  Buffer<u32> ranks;                  // Each row's place among them.
};

// `states` may be empty. A row that is not Valid has the rank `distinct.size()`.
[[nodiscard]] RankedTexts rank_texts(std::span<const std::string_view> texts,
                                     std::span<const State> states = {});

// Returns the place that each went to.
[[nodiscard]] Buffer<u32> sort_distinct_texts(std::span<std::string_view> texts);

// Copies the texts, in order, into one block that they then view. Returns its owner.
[[nodiscard]] std::shared_ptr<const void> pack_texts(std::span<std::string_view> texts);

}  // namespace sluice
