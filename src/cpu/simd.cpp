#include "cpu/simd.h"

#include <bit>
#include <cstring>
#include <utility>

#include "text/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sluice::cpu::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Lanes64 = hn::CappedTag<T, 64>;

// The hardware stops prefetching while a batch's other columns are being read, so ask ahead.
template <typename Code>
HWY_INLINE void prefetch_block(const Code* block) {
  constexpr size_t kAhead = 4096;
  for (size_t line = 0; line < 64 * sizeof(Code); line += 64) {
    __builtin_prefetch(reinterpret_cast<const char*>(block) + kAhead + line, 0, 2);
  }
}

// With vectors this narrow, as in WebAssembly, moving bits between masks and words is most of the
// cost, so the loops below do it for as many rows at once as they can.
constexpr bool kNarrowVectors =
    HWY_MAX_BYTES == 16 && HWY_TARGET != HWY_SCALAR && !SLUICE_OLD_HIGHWAY;

// Lanes of all ones for the codes outside a range, from as many vectors as it takes to fill one.
template <typename Lane, typename Code, typename Test>
HWY_INLINE auto outside_range(const Code* codes, Test test) {
  if constexpr (sizeof(Lane) == sizeof(Code)) {
    return test(codes);
  } else {
    using Wide = hwy::MakeWide<Lane>;
    return OrderedDemote2To(Lanes64<Lane>(), outside_range<Wide>(codes, test),
                            outside_range<Wide>(codes + hn::Lanes(Lanes64<Wide>()), test));
  }
}

template <typename D>
HWY_INLINE u64 mask_bits(D d, hn::Mask<D> mask) {
#if SLUICE_OLD_HIGHWAY
  u64 bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<u8*>(&bits));
  return bits;
#else
  return hn::BitsFromMask(d, mask);
#endif
}

// A bit for each lane, all of which are zero or all ones.
template <typename D>
HWY_INLINE u64 bits_of(D d, hn::Vec<D> lanes) {
#if HWY_TARGET == HWY_WASM
  // Highway multiplies here, where one instruction does it.
  if constexpr (sizeof(hn::TFromD<D>) == 1) return wasm_i8x16_bitmask(lanes.raw);
#endif
  return mask_bits(d, hn::MaskFromVec(lanes));
}

template <typename Code>
void mark_range_of(const Code* codes, u32 count, Code low, Code span, Mask& out) {
  // Signed, because few processors compare unsigned lanes.
  using Signed = hwy::MakeSigned<Code>;
  using Lane = std::conditional_t<kNarrowVectors && sizeof(Code) <= 4, int8_t, Signed>;
  const Lanes64<Signed> d;
  const Lanes64<Lane> bits_d;
  const auto lows = hn::Set(d, static_cast<Signed>(low ^ hwy::SignMask<Code>()));
  const auto spans = hn::Set(d, static_cast<Signed>(span ^ hwy::SignMask<Code>()));
  const auto test = [&](const Code* at) HWY_ATTR {
    const auto offsets = hn::Sub(hn::BitCast(d, hn::LoadU(Lanes64<Code>(), at)), lows);
    return hn::VecFromMask(d, hn::Gt(offsets, spans));
  };
  for (u32 word = 0; word * 64 < count; ++word, codes += 64) {
    prefetch_block(codes);
    u64 above = 0;
    if constexpr (kNarrowVectors && sizeof(Code) == sizeof(u64)) {
      HWY_UNROLL(8)
      for (size_t i = 64; i-- > 0;) above = (2 * above) + u64{codes[i] - low > span};
    } else {
      HWY_UNROLL(4)
      for (size_t i = 0; i < 64; i += hn::Lanes(bits_d))
        above |= bits_of(bits_d, outside_range<Lane>(codes + i, test)) << i;
    }
    out[word] = ~above;
  }
}

void mark_range(CodeRun codes, u64 low, u64 span, Mask& out) {
  const auto run = [&]<typename Code>(Code) HWY_ATTR {
    mark_range_of(static_cast<const Code*>(codes.first), codes.count, static_cast<Code>(low),
                  static_cast<Code>(span), out);
  };
  with_code_type(codes.width, run);
}

u32 count_marked(const Mask& mask) {
  size_t count = 0;
  for (const u64 word : mask) count += hwy::PopCount(word);
  return static_cast<u32>(count);
}

void list_marked(const Mask& mask, u32 first, u32* out) {
  for (u64 word : mask) {
    for (; word != 0; word &= word - 1) {
      *out++ = first + static_cast<u32>(hwy::Num0BitsBelowLS1Bit_Nonzero64(word));
    }
    first += 64;
  }
}

template <typename Code, typename D>
HWY_INLINE hn::Vec<D> load_widened(D d, const Code* codes) {
  if constexpr (sizeof(Code) == sizeof(hn::TFromD<D>)) {
    return hn::LoadU(d, codes);
  } else {
    return hn::PromoteTo(d, hn::LoadU(hn::Rebind<Code, D>(), codes));
  }
}

template <typename Code, typename Out>
void widen_of(const Code* codes, u32 count, const Mask* mask, Out* out) {
  const Lanes64<Out> d;
  for (u32 word = 0; word * 64 < count; ++word, codes += 64) {
    prefetch_block(codes);
    if (mask == nullptr) {
      for (size_t i = 0; i < 64; i += hn::Lanes(d))
        hn::StoreU(load_widened(d, codes + i), d, out + i);
      out += 64;
      continue;
    }
    if constexpr (kNarrowVectors) {
      for (u64 bits = (*mask)[word]; bits != 0; bits &= bits - 1)
        *out++ = codes[hwy::Num0BitsBelowLS1Bit_Nonzero64(bits)];
      continue;
    }
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      const u64 bits = (*mask)[word] >> i;
      const auto marked = hn::LoadMaskBits(d, reinterpret_cast<const u8*>(&bits));
      // Compressing straight to memory is slow on some processors.
      hn::StoreU(hn::Compress(load_widened(d, codes + i), marked), d, out);
      out += hn::CountTrue(d, marked);
    }
  }
}

// For each mask of eight rows, the shuffle that packs the marked codes and widens them.
template <typename Code>
constexpr auto kPackingShuffles = [] {
  std::array<std::array<u8, 32>, 256> shuffles{};
  for (size_t bits = 0; bits < shuffles.size(); ++bits) {
    shuffles[bits].fill(0x80);
    for (size_t row = 0, lane = 0; row < 8; lane += (bits >> row++) & 1) {
      for (size_t byte = 0; byte < sizeof(Code); ++byte)
        shuffles[bits][(4 * lane) + byte] = static_cast<u8>((sizeof(Code) * row) + byte);
    }
  }
  return shuffles;
}();

// For codes of one or two bytes.
template <typename Code>
void widen_short_of(const Code* codes, u32 count, const Mask* mask, u32* out) {
#if HWY_TARGET != HWY_SCALAR && !SLUICE_OLD_HIGHWAY
  if constexpr (kNarrowVectors) {
    const hn::Full128<u8> d;
    const hn::Full128<u32> wide_d;
    for (u32 word = 0; word * 64 < count; ++word, codes += 64) {
      prefetch_block(codes);
      if (mask == nullptr) {
        HWY_UNROLL(8)
        for (size_t i = 0; i < 64; i += 8, out += 8) {
          const auto eight = load_widened(hn::Full128<u16>(), codes + i);
          hn::StoreU(hn::PromoteLowerTo(wide_d, eight), wide_d, out);
          hn::StoreU(hn::PromoteUpperTo(wide_d, eight), wide_d, out + 4);
        }
        continue;
      }
      const u64 marked = (*mask)[word];
      HWY_UNROLL(8)
      for (size_t i = 0; i < 64; i += 8) {
        const auto bits = static_cast<u8>(marked >> i);
        const auto eight = hn::ResizeBitCast(d, hn::LoadU(hn::FixedTag<Code, 8>(), codes + i));
        HWY_UNROLL(2)
        for (size_t half = 0; half < 2; ++half) {
          const auto shuffle = hn::LoadU(d, kPackingShuffles<Code>[bits].data() + (16 * half));
          hn::StoreU(hn::BitCast(wide_d, hn::TableLookupBytesOr0(eight, shuffle)), wide_d,
                     out + (4 * half));
        }
        out += std::popcount(bits);
      }
    }
    return;
  }
#endif
  widen_of(codes, count, mask, out);
}

void widen(CodeRun codes, const Mask* mask, u32* out) {
  switch (codes.width) {
    case 1: widen_short_of(static_cast<const u8*>(codes.first), codes.count, mask, out); break;
    case 2: widen_short_of(static_cast<const u16*>(codes.first), codes.count, mask, out); break;
    default: widen_of(static_cast<const u32*>(codes.first), codes.count, mask, out);
  }
}

void pick_wide(const u64* codes, u32 count, const Mask* mask, u64* out) {
  widen_of(codes, count, mask, out);
}

template <typename Code>
bool find_pieces_of(std::span<const u64> edges, const Code* HWY_RESTRICT codes, u32 count,
                    u32* HWY_RESTRICT out) {
  const Lanes64<Code> d;
  if (edges.size() > 2 * hn::Lanes(d)) return false;
  const hn::Rebind<u32, decltype(d)> piece_d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto code = hn::LoadU(d, codes + i);
    auto piece = hn::Set(d, static_cast<Code>(edges.size() - 1));
    for (const u64 edge : edges.subspan(1))
      piece = hn::Add(piece, hn::VecFromMask(d, hn::Lt(code, hn::Set(d, static_cast<Code>(edge)))));
    if constexpr (sizeof(Code) == sizeof(u32)) {
      hn::StoreU(piece, d, out + i);
    } else {
      hn::StoreU(hn::TruncateTo(piece_d, piece), piece_d, out + i);
    }
  }
  return true;
}

bool find_narrow_pieces(std::span<const u64> edges, const u32* codes, u32 count, u32* out) {
  return find_pieces_of(edges, codes, count, out);
}

bool find_wide_pieces(std::span<const u64> edges, const u64* codes, u32 count, u32* out) {
  return find_pieces_of(edges, codes, count, out);
}

template <typename Code>
void look_up_in(const Code* HWY_RESTRICT table, u32* HWY_RESTRICT codes, u32 count) {
  HWY_UNROLL(8)
  for (u32 i = 0; i < count; ++i) codes[i] = table[codes[i]];
}

void look_up(const Codes& table, u32* codes, u32 count) {
  switch (table.width()) {
    case 1: return look_up_in(table.data<u8>(), codes, count);
    case 2: return look_up_in(table.data<u16>(), codes, count);
    default: return look_up_in(table.data<u32>(), codes, count);
  }
}

void append_digit(const u32* slots, u32 radix, const u32* codes, u32 count, u32* out) {
  const Lanes64<u32> d;
  const auto radixes = hn::Set(d, radix);
  for (size_t block = 0; block < count; block += 64, slots += 64, codes += 64, out += 64) {
    HWY_UNROLL(16)
    for (size_t i = 0; i < 64; i += hn::Lanes(d))
      hn::StoreU(hn::Add(hn::Mul(hn::LoadU(d, slots + i), radixes), hn::LoadU(d, codes + i)), d,
                 out + i);
  }
}

void replace_where(const u32* codes, u32 wanted, const u32* instead, u32 count, u32* out) {
  const Lanes64<u32> d;
  for (size_t i = 0; i < count; i += hn::Lanes(d)) {
    const auto matches = hn::Eq(hn::LoadU(d, codes + i), hn::Set(d, wanted));
    hn::StoreU(hn::IfThenElse(matches, hn::LoadU(d, instead + i), hn::LoadU(d, out + i)), d,
               out + i);
  }
}

void mark_changes(const u32* codes, u32 count, Mask& out) {
  const Lanes64<u32> d;
  out = {};
  u64 carry = 0;
  for (u32 word = 0; word * 64 < count; ++word, codes += 64) {
    u64 ends = 0;
    for (size_t i = 0; i < 64; i += hn::Lanes(d))
      ends |= mask_bits(d, hn::Ne(hn::LoadU(d, codes + i), hn::LoadU(d, codes + i + 1))) << i;
    out[word] = (ends << 1) | std::exchange(carry, ends >> 63);
  }
  if (count % 64 != 0) out[count / 64] &= (u64{1} << (count % 64)) - 1;
}

u64 sum(const u32* values, u32 count) {
  u64 total = 0;
  for (u32 i = 0; i < count; ++i) total += values[i];
  return total;
}

u32 max(const u32* values, u32 count) {
  u32 most = 0;
  for (u32 i = 0; i < count; ++i) most = values[i] > most ? values[i] : most;
  return most;
}

// The compiler vectorises the plain loops from here on.
template <typename Code>
void deposit_from(const Code* HWY_RESTRICT codes, u32 count, physical::KeyField field,
                  u64* HWY_RESTRICT words) {
  if (field.to == 0) {
    for (size_t i = 0; i < count; ++i) words[i] = field.pack(codes[i]);
  } else {
    for (size_t i = 0; i < count; ++i) words[i] |= field.pack(codes[i]);
  }
}

template <typename Code>
void extract_to(const u64* HWY_RESTRICT words, u32 count, physical::KeyField field,
                Code* HWY_RESTRICT codes) {
  if (field.from == 0) {
    for (size_t i = 0; i < count; ++i) codes[i] = static_cast<Code>(field.unpack(words[i]));
  } else {
    for (size_t i = 0; i < count; ++i) codes[i] |= static_cast<Code>(field.unpack(words[i]));
  }
}

void deposit_narrow(const u32* codes, u32 count, const physical::KeyField& field, u64* words) {
  deposit_from(codes, count, field, words);
}
void deposit_wide(const u64* codes, u32 count, const physical::KeyField& field, u64* words) {
  deposit_from(codes, count, field, words);
}
void extract_narrow(const u64* words, u32 count, const physical::KeyField& field, u32* codes) {
  extract_to(words, count, field, codes);
}
void extract_wide(const u64* words, u32 count, const physical::KeyField& field, u64* codes) {
  extract_to(words, count, field, codes);
}

template <typename Code>
void mark_members_of(const Code* codes, u32 count, const u32* words, Mask& out) {
  const Lanes64<u32> d;
  for (u32 word = 0; word * 64 < count; ++word, codes += 64) {
    prefetch_block(codes);
    u64 members = 0;
    if constexpr (kNarrowVectors) {
      for (size_t i = 0; i < 64; ++i)
        members |= u64{(words[codes[i] / 32] >> (codes[i] % 32)) & 1} << i;
    } else {
      for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
        const auto own = load_widened(d, codes + i);
        const auto places = hn::BitCast(hn::RebindToSigned<decltype(d)>(), hn::ShiftRight<5>(own));
        const auto bit = hn::Shl(hn::Set(d, 1), hn::And(own, hn::Set(d, 31)));
        members |= mask_bits(d, hn::TestBit(hn::GatherIndex(d, words, places), bit)) << i;
      }
    }
    out[word] = members;
  }
}

void mark_members(CodeRun codes, const u32* words, Mask& out) {
  switch (codes.width) {
    case 1: return mark_members_of(static_cast<const u8*>(codes.first), codes.count, words, out);
    case 2: return mark_members_of(static_cast<const u16*>(codes.first), codes.count, words, out);
    default: return mark_members_of(static_cast<const u32*>(codes.first), codes.count, words, out);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace sluice::cpu::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sluice::cpu::simd {

HWY_EXPORT(mark_range);
HWY_EXPORT(mark_members);
HWY_EXPORT(count_marked);
HWY_EXPORT(list_marked);
HWY_EXPORT(widen);
HWY_EXPORT(pick_wide);
HWY_EXPORT(find_narrow_pieces);
HWY_EXPORT(find_wide_pieces);
HWY_EXPORT(look_up);
HWY_EXPORT(append_digit);
HWY_EXPORT(replace_where);
HWY_EXPORT(mark_changes);
HWY_EXPORT(sum);
HWY_EXPORT(max);
HWY_EXPORT(deposit_narrow);
HWY_EXPORT(deposit_wide);
HWY_EXPORT(extract_narrow);
HWY_EXPORT(extract_wide);
HWY_EXPORT(target_name);

void mark_range(CodeRun codes, u64 low, u64 span, Mask& out) {
  HWY_DYNAMIC_DISPATCH(mark_range)(codes, low, span, out);
}
void mark_members(CodeRun codes, const u32* words, Mask& out) {
  HWY_DYNAMIC_DISPATCH(mark_members)(codes, words, out);
}
u32 count_marked(const Mask& mask) { return HWY_DYNAMIC_DISPATCH(count_marked)(mask); }
void list_marked(const Mask& mask, u32 first, u32* out) {
  HWY_DYNAMIC_DISPATCH(list_marked)(mask, first, out);
}
void widen(CodeRun codes, const Mask* mask, u32* out) {
  HWY_DYNAMIC_DISPATCH(widen)(codes, mask, out);
}
void widen(CodeRun codes, const Mask* mask, u64* out) {
  HWY_DYNAMIC_DISPATCH(pick_wide)(static_cast<const u64*>(codes.first), codes.count, mask, out);
}
bool find_few_pieces(std::span<const u64> edges, const u64* codes, u32 count, u32* out) {
  return HWY_DYNAMIC_DISPATCH(find_wide_pieces)(edges, codes, count, out);
}
bool find_few_pieces(std::span<const u64> edges, const u32* codes, u32 count, u32* out) {
  return HWY_DYNAMIC_DISPATCH(find_narrow_pieces)(edges, codes, count, out);
}
void look_up(const Codes& table, u32* codes, u32 count) {
  HWY_DYNAMIC_DISPATCH(look_up)(table, codes, count);
}
void append_digit(const u32* slots, u32 radix, const u32* codes, u32 count, u32* out) {
  HWY_DYNAMIC_DISPATCH(append_digit)(slots, radix, codes, count, out);
}
void replace_where(const u32* codes, u32 wanted, const u32* instead, u32 count, u32* out) {
  HWY_DYNAMIC_DISPATCH(replace_where)(codes, wanted, instead, count, out);
}
void mark_changes(const u32* codes, u32 count, Mask& out) {
  HWY_DYNAMIC_DISPATCH(mark_changes)(codes, count, out);
}
u64 sum(const u32* values, u32 count) { return HWY_DYNAMIC_DISPATCH(sum)(values, count); }
u32 max(const u32* values, u32 count) { return HWY_DYNAMIC_DISPATCH(max)(values, count); }
void deposit(const u32* codes, u32 count, const physical::KeyField& field, u64* words) {
  HWY_DYNAMIC_DISPATCH(deposit_narrow)(codes, count, field, words);
}
void deposit(const u64* codes, u32 count, const physical::KeyField& field, u64* words) {
  HWY_DYNAMIC_DISPATCH(deposit_wide)(codes, count, field, words);
}
void extract(const u64* words, u32 count, const physical::KeyField& field, u32* codes) {
  HWY_DYNAMIC_DISPATCH(extract_narrow)(words, count, field, codes);
}
void extract(const u64* words, u32 count, const physical::KeyField& field, u64* codes) {
  HWY_DYNAMIC_DISPATCH(extract_wide)(words, count, field, codes);
}
std::string_view instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace sluice::cpu::simd
#endif
