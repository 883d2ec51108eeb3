#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sluice::binding {

// `; did you mean "near"?`, or nothing when no candidate is near.
[[nodiscard]] std::string suggest(std::string_view name,
                                  std::span<const std::string_view> candidates);

}  // namespace sluice::binding
