// Include it before any of Highway's headers.
#pragma once

// These add nothing that Sluice's loops use, and each would be compiled in full.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
