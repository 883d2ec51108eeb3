#pragma once

#include <string>
#include <string_view>

#include "gpu/dialect.h"

namespace sluice::gpu {

// Rewrites the kernel language's declarations for a dialect of C, which must define the macros
// FUNCTION, to precede a function, and `unrolled`.
[[nodiscard]] std::string to_c_syntax(std::string_view text);

// The primitives that every dialect of C spells alike. They follow its types and FUNCTION.
extern const std::string_view kCPrimitives;

// Declares `Parameters`, the type of `p`.
[[nodiscard]] std::string c_parameters(const KernelSource& source);

}  // namespace sluice::gpu
