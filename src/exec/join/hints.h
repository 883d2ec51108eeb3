#pragma once

#include "exec/operators.h"

namespace sluice::exec::join {

// One side's expression, without casts that change no value.
[[nodiscard]] ExprPtr key_of(const logical::Comparison& key, size_t side);
[[nodiscard]] std::vector<logical::Comparison> equalities_of(const logical::Node& join);

// The hints of a join's reader that hold for one of its inputs, or for a column of it that equals
// theirs.
[[nodiscard]] std::vector<KeyTest> hints_for(size_t side, const Call& join);

}  // namespace sluice::exec::join
