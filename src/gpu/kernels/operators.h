// Expressions in kernels. Each function declares its own source, in the terms of function/shader.h.
#pragma once

#include <span>
#include <string>

#include "gpu/kernels/kernel_writer.h"

namespace sluice::gpu {

using shader::kernel_type;
using shader::Value;

// Refuses a type or range that a kernel cannot hold.
void require_kernel_value(Type type, const ValueBounds& bounds);

// Any node but an Input.
[[nodiscard]] Value write_operator(KernelWriter& out, const Expr& expr,
                                   std::span<const Value> args);

}  // namespace sluice::gpu
