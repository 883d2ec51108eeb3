// Kernels are written once, in a small language that C and WGSL can both be made from.
//
//   Declarations  let x: u32 = 1u;   var a: array<u32, 4>;   fn f(x: u32) -> bool { ... }
//   Statements    if, for, while, break and return, always with braces. An `unrolled for` counts
//                 from 0 to a literal.
//   Types         bool, u32, i32, u32x2 and u32x4 have the usual operators; u32(x) and i32(x)
//                 convert. w64 and f64 are 64 bits and have only functions, so a dialect may make
//                 them pairs of words. As in WGSL, unlike operators need brackets between them.
//   Built-ins     local_index, group_index, group_count, barrier(), and parameters p.v0, p.v1, ...
//   Atomics       atomic_load, _store, _add, _sub, _min, _max, _and, _or and _exchange take an
//                 element of an array. atomic_claim sets one that is 0, and returns what it then
//                 holds. It may fail, and return 0. atomic_compare_exchange(element, expected, x)
//                 returns whether it set one, and may fail too. All are relaxed. atomic_peek
//                 reads an element of a buffer that the launch does not write, and may be cached.
//
// A dialect also defines select(if_false, if_true, condition), min, max and popcount, and for w64:
//   wide(low, high) low high add64 sub64 mul64 xor64 shl64 shr64 equal64 leading_zeros64,
//   below64 (unsigned), and signed: less64 mul_high64 div64 rem64
// and whichever of these its `Limits` promise:
//   f64           operators, fabs floor ceil round rint sqrt fmod, and real_from_bits real_bits
//                 float_from_bits float_bits real_of float_of integer_of, and unfused, which
//                 keeps a product from being fused with an addition
//   wide_atomics  atomic_load64 and atomic_max64, of an even element
//   subgroups     subgroup_sum and subgroup_max, over subgroups of any size
//   match_any     match_any(x), a bit for each thread of a full 32-thread warp that gave the same x
// `kernels/library.h` builds everything else from those. With f64, a dialect of C also has the
// functions of function/scalar/elementary.inc.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/integers.h"

namespace sluice::gpu {

// Kernels other than a grouping's have this many threads.
inline constexpr u32 kLeastThreads = 256;

// The defaults are WebGPU's, and the least that the engine works within.
struct Limits {
  u32 compute_units = 1;
  u32 workgroup_threads = kLeastThreads;
  u32 workgroup_bytes = 16 << 10;
  u32 workgroups = 65535;  // Of one launch.
  u32 bindings = 8;
  u64 buffer_bytes = u64{128} << 20;
  size_t argument_bytes = 4096;  // For a launch's parameters, and 8 for each buffer.
  u64 memory_bytes = 0;
  bool f64 = false;
  bool wide_atomics = false;
  bool subgroups = false;
  bool match_any = false;

  // Kernels index with 32 bits.
  [[nodiscard]] u64 buffer_words() const { return std::min<u64>(buffer_bytes / 4, ~u32{0}); }
};

struct Binding {
  enum class Access : u8 { Read, Write, Atomic };

  std::string name;
  Access access = Access::Read;
  u32 element_words = 1;  // 1, 2 or 4.

  bool operator==(const Binding&) const = default;
  [[nodiscard]] std::string element() const {
    return element_words == 1 ? "u32" : "u32x" + std::to_string(element_words);
  }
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
