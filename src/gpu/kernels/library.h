// Functions that any kernel may call, in the kernel language.
#pragma once

#include <string>
#include <string_view>

namespace sluice::gpu {

// All of them, each after those that it calls. Without `f64`, floats are computed on their bits.
[[nodiscard]] std::string library_for(bool f64);

extern const std::string_view kIntegerLibrary;
extern const std::string_view kSoftReals;

}  // namespace sluice::gpu
