// Predicts from column statistics how many rows a program keeps and how they spread over groups.
#pragma once

#include "base/workers.h"
#include "plan/program.h"

namespace sluice::route {

// The workers measure a column's distribution if nothing has yet.
[[nodiscard]] plan::Estimate estimate(const plan::GroupProgram& program, Workers& workers);
[[nodiscard]] plan::Estimate estimate(const plan::SelectProgram& program, Workers& workers);

}  // namespace sluice::route
