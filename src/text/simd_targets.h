// Include it before any of Highway's headers.
#pragma once

#ifndef SLUICE_OLD_HIGHWAY
#define SLUICE_OLD_HIGHWAY 0
#endif

// These add nothing that Sluice's loops use, and each would be compiled in full.
#if SLUICE_OLD_HIGHWAY
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#else
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | HWY_AVX3_DL | HWY_AVX3_ZEN4 | HWY_AVX3_SPR | HWY_AVX10_2 | HWY_ALL_SVE)
#endif
