// Predicts from column statistics how many rows a program keeps and how they spread over groups.
#pragma once

#include "base/workers.h"
#include "physical/program.h"

namespace sluice::route {

struct Estimated : physical::Estimate {
  bool guessed = false;  // Whether a statistic was missing.
};

// The workers measure any statistic that nothing has yet. Without them it is guessed.
[[nodiscard]] Estimated estimate(const physical::GroupProgram& program, Workers* workers);
[[nodiscard]] Estimated estimate(const physical::SelectProgram& program, Workers* workers);

}  // namespace sluice::route
