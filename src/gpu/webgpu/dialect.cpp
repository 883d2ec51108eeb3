#include <fmt/format.h>

#include "gpu/kernels/library.h"
#include "gpu/rewrite.h"
#include "gpu/webgpu/webgpu.h"

namespace sluice::gpu::webgpu {
namespace {

// WGSL shifts by the lowest five bits of a count, so a shift by 32 - n is made in two steps.
constexpr std::string_view kPrelude = R"wgsl(
alias u32x2 = vec2<u32>;
alias u32x4 = vec4<u32>;
alias w64 = vec2<u32>;

fn wide(l: u32, h: u32) -> w64 { return w64(l, h); }
fn low(x: w64) -> u32 { return x.x; }
fn high(x: w64) -> u32 { return x.y; }
fn add64(a: w64, b: w64) -> w64 { return w64(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }
fn sub64(a: w64, b: w64) -> w64 { return w64(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }
fn xor64(a: w64, b: w64) -> w64 { return a ^ b; }
fn equal64(a: w64, b: w64) -> bool { return all(a == b); }
fn below64(a: w64, b: w64) -> bool { return select((a.y < b.y), (a.x < b.x), a.y == b.y); }
fn less64(a: w64, b: w64) -> bool { return select((i32(a.y) < i32(b.y)), (a.x < b.x), a.y == b.y); }
fn leading_zeros64(x: w64) -> u32 {
  return select(countLeadingZeros(x.y), 32u + countLeadingZeros(x.x), x.y == 0u);
}
fn shl64(x: w64, bits: u32) -> w64 {
  let n = bits & 31u;
  return select(w64(x.x << n, (x.y << n) | ((x.x >> 1u) >> (31u - n))), w64(0u, x.x << n), bits >= 32u);
}
fn shr64(x: w64, bits: u32) -> w64 {
  let n = bits & 31u;
  return select(w64((x.x >> n) | ((x.y << 1u) << (31u - n)), x.y >> n), w64(x.y >> n, 0u), bits >= 32u);
}

fn full_product(a: u32, b: u32) -> w64 {
  let inner = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let outer = (a & 0xffffu) * (b >> 16u) + (inner & 0xffffu);
  return w64(a * b, (a >> 16u) * (b >> 16u) + (inner >> 16u) + (outer >> 16u));
}
fn mul64(a: w64, b: w64) -> w64 { return full_product(a.x, b.x) + w64(0u, a.x * b.y + a.y * b.x); }
fn mul_high64(a: w64, b: w64) -> w64 {
  let inner = add64(full_product(a.y, b.x), widen(full_product(a.x, b.x).y));
  let outer = add64(full_product(a.x, b.y), widen(inner.x));
  let as_unsigned = add64(add64(full_product(a.y, b.y), widen(inner.y)), widen(outer.y));
  return sub64(as_unsigned, add64(sign_mask(a) & b, sign_mask(b) & a));
}

// The quotient of the magnitudes, then the remainder.
fn long_division(a: w64, b: w64) -> u32x4 {
  var rest = magnitude_of(a);
  let divisor = magnitude_of(b);
  if ((rest.y | divisor.y) == 0u) { return u32x4(rest.x / divisor.x, 0u, rest.x % divisor.x, 0u); }
  let first = i32(leading_zeros64(divisor)) - i32(leading_zeros64(rest));
  var part = shl64(divisor, u32(max(first, 0)));
  var digits = w64();
  for (var place = first; place >= 0; place--) {
    let fits = !below64(rest, part);
    rest = select(rest, sub64(rest, part), fits);
    digits = shl64(digits, 1u) | widen(u32(fits));
    part = shr64(part, 1u);
  }
  return u32x4(digits, rest);
}
fn div64(a: w64, b: w64) -> w64 {
  let digits = long_division(a, b).xy;
  return select(digits, negate64(digits), is_negative(a ^ b));
}
fn rem64(a: w64, b: w64) -> w64 {
  let rest = long_division(a, b).zw;
  return select(rest, negate64(rest), is_negative(a));
}
)wgsl";

const Renames kBuiltIns = {
    {"f64", "w64"},
    {"unrolled", ""},
    {"barrier", "workgroupBarrier"},
    {"popcount", "countOneBits"},
    {"subgroup_sum", "subgroupAdd"},
    {"subgroup_max", "subgroupMax"},
    {"atomic_load", "atomicLoad"},
    {"atomic_peek", "atomicLoad"},
    {"atomic_store", "atomicStore"},
    {"atomic_add", "atomicAdd"},
    {"atomic_sub", "atomicSub"},
    {"atomic_min", "atomicMin"},
    {"atomic_max", "atomicMax"},
    {"atomic_and", "atomicAnd"},
    {"atomic_or", "atomicOr"},
    {"atomic_exchange", "atomicExchange"},
    {"atomic_compare_exchange", "atomicCompareExchangeWeak"},
};

// A function cannot take a pointer to an element, so each array has its own.
std::string claim_function(std::string_view array) {
  return fmt::format(R"wgsl(fn claim_in_{0}(at: u32, x: u32) -> u32 {{
  let result = atomicCompareExchangeWeak(&{0}[at], 0u, x);
  return select(result.old_value, x, result.exchanged);
}}
)wgsl",
                     array);
}

// `atomic_add(a[i], x)` takes `&a[i]`, and `atomic_claim(a[i], x)` becomes `claim_in_a(i, x)`.
std::string with_pointers(std::string_view text) {
  constexpr std::string_view kClaim = "atomic_claim(";
  std::string out;
  for (size_t call = text.find("atomic_"); call != std::string_view::npos;
       call = text.find("atomic_")) {
    const size_t element = text.find('(', call) + 1;
    if (!text.substr(call).starts_with(kClaim)) {
      out.append(text.substr(0, element)).append("&");
      text.remove_prefix(element);
      continue;
    }
    const size_t open = text.find('[', element);
    const size_t close = closing_of(text, open);
    out +=
        fmt::format("{}claim_in_{}({}", text.substr(0, call), text.substr(element, open - element),
                    text.substr(open + 1, close - open - 1));
    text.remove_prefix(close + 1);
  }
  return out.append(text);
}

// WGSL's compare-exchange returns a structure, of which the kernel language wants one field.
std::string with_outcomes(std::string text) {
  constexpr std::string_view kCall = "atomic_compare_exchange(";
  for (size_t call = text.find(kCall); call != std::string::npos; call = text.find(kCall, call + 1))
    text.insert(closing_of(text, call + kCall.size() - 1) + 1, ".exchanged");
  return text;
}

std::string declarations(const KernelSource& source) {
  std::string text = "struct Parameters {";
  for (size_t i = 0; i < source.parameter_count; ++i) text += fmt::format(" v{}: u32,", i);
  text += " }\n";
  size_t index = 0;
  for (const Binding& binding : source.bindings) {
    const bool atomic = binding.access == Binding::Access::Atomic;
    text += fmt::format("@group(0) @binding({}) var<storage, {}> {}: array<{}>;\n", index++,
                        binding.access == Binding::Access::Read ? "read" : "read_write",
                        binding.name, atomic ? "atomic<u32>" : binding.element());
    if (atomic) text += claim_function(binding.name);
  }
  text += fmt::format("@group(0) @binding({}) var<uniform> p: Parameters;\n", index);
  for (const WorkgroupArray& array : source.arrays) {
    text += fmt::format("var<workgroup> {}: array<{}, {}>;\n", array.name,
                        array.atomic ? "atomic<u32>" : "u32", array.words);
    if (array.atomic) text += claim_function(array.name);
  }
  return text;
}

}  // namespace

std::string translate(const KernelSource& source, bool unrolled) {
  static const std::string kLibraries = rename(unroll(library_for(false)), kBuiltIns);
  const std::string body =
      rename(with_pointers(with_outcomes(unrolled ? unroll(source.body) : source.body)), kBuiltIns);
  return fmt::format(R"wgsl({}{}{}
@compute @workgroup_size({})
fn sluice_kernel(@builtin(local_invocation_index) local_index: u32,
                 @builtin(workgroup_id) group_id: vec3<u32>, @builtin(num_workgroups) grid: vec3<u32>) {{
let group_index = group_id.x;
let group_count = grid.x;
{}}}
)wgsl",
                     kPrelude, kLibraries, declarations(source), source.threads, body);
}

}  // namespace sluice::gpu::webgpu
