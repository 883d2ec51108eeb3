// The host's copy of elementary.inc.
#pragma once

#include <bit>
#include <cmath>

#include "base/integers.h"

namespace sluice::elementary {

using f64 = double;
using w64 = u64;
using std::fabs;
using std::floor;
using std::sqrt;

inline f64 real_from_bits(w64 bits) { return std::bit_cast<f64>(bits); }
inline w64 real_bits(f64 x) { return std::bit_cast<w64>(x); }
inline f64 real_multiply(f64 a, f64 b) { return a * b; }

// A loop that calls cannot be vectorised.
#define FUNCTION [[gnu::always_inline]] inline
#define CONSTANT inline constexpr
#include "function/scalar/elementary_tables.inc"
// It reads the tables.
#include "function/scalar/elementary.inc"
#undef CONSTANT
#undef FUNCTION

}  // namespace sluice::elementary
