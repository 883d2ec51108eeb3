// Runs a plain loop as compiled for the widest vectors that the processor has. So a formula is
// written once, as for one row. Loops that the compiler cannot vectorise use Highway instead.
#pragma once

#include <initializer_list>

#include "base/integers.h"

namespace sluice {

enum class VectorUnit : u8 { Baseline, Avx2, Avx512 };

// The best one at hand. A test may lower it.
extern VectorUnit vector_unit;

#ifdef __x86_64__

template <typename Loop>
[[gnu::target("avx2,fma,bmi2,popcnt"), gnu::flatten]] auto on_avx2(Loop loop) {
  return loop();
}

template <typename Loop>
[[gnu::target("avx512f,avx512dq,avx512bw,avx512vl,avx512cd,fma,bmi2,popcnt"), gnu::flatten]] auto
on_avx512(Loop loop) {
  return loop();
}

#endif

// The loop must capture by value, or each of its stores might change what it captured.
template <typename Loop>
auto vectorised(Loop loop) {
#ifdef __x86_64__
  if (vector_unit == VectorUnit::Avx512) return on_avx512(loop);
  if (vector_unit == VectorUnit::Avx2) return on_avx2(loop);
#endif
  return loop();
}

// out[i] = formula(in[i]...). `out` may be one of the inputs.
template <typename Out, typename Formula, typename... In>
void transform_each(size_t count, Out* out, Formula formula, const In*... in) {
  vectorised([=] {
    for (size_t i = 0; i < count; ++i) out[i] = formula(in[i]...);
  });
}

// Packs eight bytes that are each 0 or 1 into one, the first as its lowest bit.
constexpr u8 low_bits_of_bytes(u64 eight) {
  for (const int shift : {7, 14, 28}) eight |= eight >> shift;
  return static_cast<u8>(eight);
}

// The bitwise OR of formula(in[i]).
template <typename Formula, typename In>
auto union_of(size_t count, Formula formula, const In* in) {
  return vectorised([=] {
    decltype(formula(*in)) all = 0;
    for (size_t i = 0; i < count; ++i) all |= formula(in[i]);
    return all;
  });
}

}  // namespace sluice
