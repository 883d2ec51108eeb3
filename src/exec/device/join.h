#pragma once

#include "exec/operators.h"

namespace sluice::exec::device {

// A join by equalities, or with a build side of a few rows.
[[nodiscard]] bool can_join(const logical::Node& node);
Task<bool> run_join(Call call);

}  // namespace sluice::exec::device
