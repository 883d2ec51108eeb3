#include <fmt/format.h>

#include "gpu/c_syntax.h"
#include "gpu/cuda/cuda.h"
#include "gpu/kernels/library.h"

namespace sluice::gpu::cuda {
namespace {

constexpr std::string_view kPrelude = R"cuda(
typedef unsigned int u32;
typedef int i32;
typedef unsigned long long w64;
typedef long long s64;
typedef double f64;
typedef uint2 u32x2;
typedef uint4 u32x4;

#define FUNCTION static __device__ __forceinline__
#define CONSTANT static __device__ const
#define unrolled _Pragma("unroll")
#define local_index threadIdx.x
#define group_index blockIdx.x
#define group_count gridDim.x
#define barrier __syncthreads
#define popcount(x) u32(__popc(x))
#define atomic_load(at) (*(volatile u32*)&(at))
#define atomic_peek(at) (at)
#define atomic_store(at, x) (*(volatile u32*)&(at) = (x))
#define atomic_add(at, x) atomicAdd(&(at), x)
#define atomic_sub(at, x) atomicSub(&(at), x)
#define atomic_min(at, x) atomicMin(&(at), x)
#define atomic_max(at, x) atomicMax(&(at), x)
#define atomic_and(at, x) atomicAnd(&(at), x)
#define atomic_or(at, x) atomicOr(&(at), x)
#define atomic_exchange(at, x) atomicExch(&(at), x)
#define atomic_compare_exchange(at, expected, x) (atomicCAS(&(at), expected, x) == (expected))
#define atomic_claim(at, x) held_after(atomicCAS(&(at), 0u, x), x)
#define atomic_load64(at) (*(volatile w64*)&(at))
#define atomic_max64(at, x) atomicMax((w64*)&(at), x)
#define subgroup_sum(x) __reduce_add_sync(~0u, x)
#define subgroup_max(x) __reduce_max_sync(~0u, x)
#define match_any(x) __match_any_sync(~0u, x)

template <typename T> FUNCTION T select(T if_false, T if_true, bool c) { return c ? if_true : if_false; }
FUNCTION w64 wide(u32 low, u32 high) { return w64(high) << 32 | low; }
FUNCTION u32 leading_zeros64(w64 x) { return __clzll(x); }
FUNCTION bool less64(w64 a, w64 b) { return s64(a) < s64(b); }
FUNCTION w64 mul_high64(w64 a, w64 b) { return __mul64hi(a, b); }
FUNCTION w64 div64(w64 a, w64 b) { return s64(a) / s64(b); }
FUNCTION w64 rem64(w64 a, w64 b) { return s64(a) % s64(b); }
FUNCTION f64 unfused(f64 x) { return x; }
FUNCTION f64 real_from_bits(w64 x) { return __longlong_as_double(x); }
FUNCTION w64 real_bits(f64 x) { return __double_as_longlong(x); }
FUNCTION f64 float_from_bits(u32 x) { return __uint_as_float(x); }
FUNCTION u32 float_bits(f64 x) { return __float_as_uint(float(x)); }
FUNCTION f64 real_of(w64 x) { return f64(s64(x)); }
FUNCTION f64 float_of(w64 x) { return float(s64(x)); }
FUNCTION w64 integer_of(f64 x) { return s64(x); }
extern __shared__ w64 workgroup_memory[];
)cuda";

}  // namespace

std::string translate(const KernelSource& source) {
  static const std::string kLibraries = to_c_syntax(library_for(true));
  std::string text = std::string(kPrelude).append(kCPrimitives) + kLibraries;
  text.append(elementary_for(source)).append(c_parameters(source));
  text += fmt::format("extern \"C\" __global__ void __launch_bounds__({}, 1) sluice_kernel(",
                      source.threads);
  for (const Binding& binding : source.bindings) {
    const bool read_only = binding.access == Binding::Access::Read;
    text += fmt::format("{}{}* __restrict__ {}, ", read_only ? "const " : "", binding.element(),
                        binding.name);
  }
  text += "const Parameters p) {\n";
  u32 offset = 0;
  for (const WorkgroupArray& array : source.arrays) {
    text += fmt::format("u32* const {} = (u32*)workgroup_memory + {};\n", array.name, offset);
    offset += array.words;
  }
  return text + to_c_syntax(source.body) + "}\n";
}

}  // namespace sluice::gpu::cuda
