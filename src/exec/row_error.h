#pragma once

#include "function/expr.h"
#include "storage/table.h"

namespace sluice::exec {

// A back end reports only the row that failed. Evaluating it again on the host gives the message.
[[noreturn]] void throw_row_error(const Segment& segment, u32 row, const ExprPtr& filter,
                                  std::span<const ExprPtr> others);

}  // namespace sluice::exec
