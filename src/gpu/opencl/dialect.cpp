#include <fmt/format.h>

#include "gpu/c_syntax.h"
#include "gpu/kernels/library.h"
#include "gpu/opencl/opencl.h"
#include "gpu/rewrite.h"

namespace sluice::gpu::opencl {
namespace {

constexpr std::string_view kPrelude = R"opencl(
typedef uint u32;
typedef int i32;
typedef ulong w64;
typedef uint2 u32x2;
typedef uint4 u32x4;

#define FUNCTION static inline
#define CONSTANT __constant
#define u32(x) ((uint)(x))
#define i32(x) ((int)(x))
#define local_index u32(get_local_id(0))
#define group_index u32(get_group_id(0))
#define group_count u32(get_num_groups(0))
#define SELECT(if_false, if_true, c) ((c) ? (if_true) : (if_false))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define atomic_load_of(at) (at)
#define atomic_peek(at) (*(const __global u32*)&(at))
#define atomic_store_to(at, x) ((at) = (x))
#define atomic_add_to(at, x) atomic_add(&(at), x)
#define atomic_sub_from(at, x) atomic_sub(&(at), x)
#define atomic_min_to(at, x) atomic_min(&(at), x)
#define atomic_max_to(at, x) atomic_max(&(at), x)
#define atomic_and_to(at, x) atomic_and(&(at), x)
#define atomic_or_to(at, x) atomic_or(&(at), x)
#define atomic_exchange_with(at, x) atomic_xchg(&(at), x)
#define atomic_compare_exchange(at, expected, x) (atomic_cmpxchg(&(at), expected, x) == (expected))
#define atomic_claim(at, x) held_after(atomic_cmpxchg(&(at), 0u, x), x)

FUNCTION w64 wide(u32 low, u32 high) { return upsample(high, low); }
FUNCTION u32 leading_zeros64(w64 x) { return u32(clz(x)); }
FUNCTION bool less64(w64 a, w64 b) { return as_long(a) < as_long(b); }
FUNCTION w64 mul_high64(w64 a, w64 b) { return mul_hi(as_long(a), as_long(b)); }
FUNCTION w64 div64(w64 a, w64 b) { return as_long(a) / as_long(b); }
FUNCTION w64 rem64(w64 a, w64 b) { return as_long(a) % as_long(b); }
)opencl";

// A compiler may fuse a multiply with an add, or see that a division of widened floats could be a
// float's, which OpenCL does not round exactly. So it is made to lose sight of where a value came
// from: the second dimension of a launch is always 0, but it cannot know that.
constexpr std::string_view kDoubles = R"opencl(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
typedef double f64;
FUNCTION f64 unfused(f64 x) { return as_double(as_ulong(x) ^ u32(get_group_id(1))); }
FUNCTION f64 real_from_bits(w64 x) { return as_double(x); }
FUNCTION w64 real_bits(f64 x) { return as_ulong(x); }
FUNCTION f64 float_from_bits(u32 x) { return unfused(as_float(x)); }
FUNCTION u32 float_bits(f64 x) { return as_uint((float)x); }
FUNCTION f64 real_of(w64 x) { return (double)as_long(x); }
FUNCTION f64 float_of(w64 x) { return unfused((float)as_long(x)); }
FUNCTION w64 integer_of(f64 x) { return (long)x; }
)opencl";

// OpenCL has its own meanings for these names, and a driver may have made them macros.
std::string to_opencl(std::string_view text, bool unrolled) {
  return rename(to_c_syntax(text), {{"unrolled", unrolled ? "\n#pragma unroll\n" : ""},
                                    {"select", "SELECT"},
                                    {"barrier", "BARRIER"},
                                    {"atomic_load", "atomic_load_of"},
                                    {"atomic_store", "atomic_store_to"},
                                    {"atomic_add", "atomic_add_to"},
                                    {"atomic_sub", "atomic_sub_from"},
                                    {"atomic_min", "atomic_min_to"},
                                    {"atomic_max", "atomic_max_to"},
                                    {"atomic_and", "atomic_and_to"},
                                    {"atomic_or", "atomic_or_to"},
                                    {"atomic_exchange", "atomic_exchange_with"}});
}

}  // namespace

std::string translate(const KernelSource& source, bool f64, bool unrolled) {
  std::string text = fmt::format(
      "{}{}{}{}{}{}__kernel __attribute__((reqd_work_group_size({}, 1, 1))) void sluice_kernel(",
      kPrelude, kCPrimitives, f64 ? kDoubles : "typedef ulong f64;\n",
      to_opencl(library_for(f64), unrolled), elementary_for(source), c_parameters(source),
      source.threads);
  for (const Binding& binding : source.bindings) {
    const std::string_view qualifier =
        binding.access == Binding::Access::Read ? "const " : "volatile ";
    text += fmt::format("{}__global {}* restrict {}, ",
                        binding.access == Binding::Access::Write ? "" : qualifier,
                        binding.element(), binding.name);
  }
  text += "const Parameters p) {\n";
  for (const WorkgroupArray& array : source.arrays)
    text += fmt::format("{}__local u32 {}[{}];\n", array.atomic ? "volatile " : "", array.name,
                        array.words);
  return text + to_opencl(source.body, unrolled) + "}\n";
}

}  // namespace sluice::gpu::opencl
