#pragma once

#include <string_view>

namespace sluice::gpu {

// Functions that any kernel may call, in the kernel language. The second part needs f64.
extern const std::string_view kIntegerLibrary;
extern const std::string_view kRealLibrary;

}  // namespace sluice::gpu
