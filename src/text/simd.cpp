#include "text/simd.h"

#include "text/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "text/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::text::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Nothing may be read past a document, so the last vector overlaps the one before, and a document
// that is shorter than a vector takes a masked or a narrower one.
template <size_t kLanes>
HWY_INLINE size_t find_with(const u8* text, size_t first, size_t end, const Probes& probes) {
  const hn::CappedTag<u8, kLanes> d;
  const size_t lanes = hn::Lanes(d);
  const auto passes_in = [&, own = probes](const u8* place, auto load) HWY_ATTR {
    const auto fault = [&](const Probe& probe) HWY_ATTR {
      return hn::Xor(hn::Or(load(place + probe.offset), hn::Set(d, probe.ignored)),
                     hn::Set(d, probe.value));
    };
    return hn::Eq(hn::Or3(fault(own[0]), fault(own[1]), fault(own[2])), hn::Zero(d));
  };
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT) {
    if (end < lanes) {
      const auto inside = hn::FirstN(d, end - first);
      const auto load = [&](const u8* from) HWY_ATTR { return hn::MaskedLoad(inside, d, from); };
      const auto passed = hn::And(inside, passes_in(text + first, load));
      return hn::AllFalse(d, passed) ? end : first + hn::FindKnownFirstTrue(d, passed);
    }
  } else if constexpr (kLanes > 1) {
    if (end < lanes) return find_with<(kLanes > 16 ? 16 : 1)>(text, first, end, probes);
  }
  const auto passes = [&](size_t at) HWY_ATTR {
    return passes_in(text + at, [&](const u8* from) HWY_ATTR { return hn::LoadU(d, from); });
  };
  for (; first + lanes <= end; first += lanes) {
    const auto passed = passes(first);
    if (!hn::AllFalse(d, passed)) return first + hn::FindKnownFirstTrue(d, passed);
  }
  const size_t last = end - lanes;
  const auto passed = hn::AndNot(hn::FirstN(d, first - last), passes(last));
  return hn::AllFalse(d, passed) ? end : last + hn::FindKnownFirstTrue(d, passed);
}

size_t find(const char* text, size_t first, size_t end, const Probes& probes) {
  return first < end ? find_with<64>(reinterpret_cast<const u8*>(text), first, end, probes) : end;
}

u32 count_bits(std::span<const u32> words) {
  const hn::ScalableTag<u32> d;
  auto counts = hn::Zero(d);
  size_t at = 0;
  for (; at + hn::Lanes(d) <= words.size(); at += hn::Lanes(d))
    counts = hn::Add(counts, hn::PopulationCount(hn::LoadU(d, &words[at])));
  u32 count = hn::GetLane(hn::SumOfLanes(d, counts));
  for (const u32 word : words.subspan(at)) count += static_cast<u32>(hwy::PopCount(word));
  return count;
}

}  // namespace sluice::text::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::text::simd {

HWY_EXPORT(find);
HWY_EXPORT(count_bits);

size_t find(const char* text, size_t first, size_t end, const Probes& probes) {
  return HWY_DYNAMIC_DISPATCH(find)(text, first, end, probes);
}
u32 count_bits(std::span<const u32> words) { return HWY_DYNAMIC_DISPATCH(count_bits)(words); }

}  // namespace sluice::text::simd
#endif
