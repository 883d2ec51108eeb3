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

// The text of function/scalar/elementary.inc with its tables. It follows the library, and a dialect
// must define CONSTANT for it.
extern const std::string_view kElementaryText;
// That text if the kernel calls into it, as compiling it takes time.
[[nodiscard]] std::string_view elementary_for(const KernelSource& source);

// Declares `Parameters`, the type of `p`.
[[nodiscard]] std::string c_parameters(const KernelSource& source);

}  // namespace sluice::gpu
