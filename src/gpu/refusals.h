#pragma once

#include <vector>

#include "gpu/dialect.h"
#include "physical/program.h"
#include "physical/refusal.h"

namespace sluice::gpu {

// Writing a kernel stops at its first refusal. These judge each operator apart, and so find all.
[[nodiscard]] std::vector<physical::Refusal> every_refusal(const physical::GroupProgram& program,
                                                           const Limits& limits);
[[nodiscard]] std::vector<physical::Refusal> every_refusal(const physical::SelectProgram& program,
                                                           const Limits& limits);

}  // namespace sluice::gpu
