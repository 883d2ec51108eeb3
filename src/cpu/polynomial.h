#pragma once

#include <optional>
#include <vector>

#include "physical/program.h"

namespace sluice::cpu {

// An operand that only adds and multiplies integers or decimals, and cannot fail. Its codes fit 64
// bits, so wrapping arithmetic finds them exactly, however wide the values on the way are.
struct Polynomial {
  // A step of a stack machine. Its result then becomes `offset + factor * result`.
  struct Step {
    enum class Kind : u8 { Leaf, Add, Multiply };

    Kind kind;
    size_t leaf = 0;
    u64 offset = 0;
    u64 factor = 1;
  };

  static std::optional<Polynomial> of(const physical::Operand& operand, const physical::Scan& scan);

  std::vector<Step> steps;
};

}  // namespace sluice::cpu
