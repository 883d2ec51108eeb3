// Kernels are written once, in a small language that C and WGSL can both be made from.
//
//   Declarations  let x: u32 = 1u;   var a: array<u32, 4>;   fn f(x: u32) -> bool { ... }
//   Statements    if, for, break and return, always with braces. `unrolled for` asks to unroll.
//   Types         bool, u32, i32, u32x2 and u32x4 have the usual operators; u32(x) and i32(x)
//                 convert. w64 is 64 bits and has only the functions below, so a dialect may make
//                 it a pair of words. f64 appears only if the device's limits allow it.
//   Built-ins     local_index, group_index, group_count, barrier(), and parameters p.v0, p.v1, ...
//   Atomics       atomic_load, _store, _add, _max, _or and _cas take an element of an array.
//                 atomic_load64 and atomic_max64 take an even one, if the limits allow them.
//
// A dialect also defines select(if_false, if_true, condition), min, max and popcount, and
//   w64: wide(low, high) low high add64 sub64 mul64 xor64 shl64 shr64 equal64 below64 (unsigned),
//        and signed: less64 mul_high64 div64 rem64
//   f64: real_from_bits real_bits float_from_bits float_bits to_float real_of float_of integer_of,
//        and fabs floor ceil round rint sqrt fmod
// `kernels/library.cpp` builds everything else from those.
#pragma once

#include <string>
#include <vector>

#include "base/integers.h"

namespace sluice::gpu {

struct Binding {
  enum class Access : u8 { Read, Write, Atomic };

  std::string name;
  Access access = Access::Read;
  u32 element_words = 1;  // 1, 2 or 4.

  bool operator==(const Binding&) const = default;
};

// Workgroup memory. It starts undefined.
struct WorkgroupArray {
  std::string name;
  u32 words = 0;  // Even.
  bool atomic = true;

  bool operator==(const WorkgroupArray&) const = default;
};

// A query's shape. Its literals are parameters and table entries, so none of its text is here.
struct KernelSource {
  u32 threads = 0;
  size_t parameter_count = 0;
  std::vector<Binding> bindings;
  std::vector<WorkgroupArray> arrays;
  std::string body;

  bool operator==(const KernelSource&) const = default;
  [[nodiscard]] u32 workgroup_words() const {
    u32 words = 0;
    for (const WorkgroupArray& array : arrays) words += array.words;
    return words;
  }
};

}  // namespace sluice::gpu
