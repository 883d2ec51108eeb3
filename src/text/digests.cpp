#include "text/digests.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

#include "text/characters.h"

namespace sluice::text {
namespace {

using DigestBlock = std::array<u32, 16>;
template <size_t kWords>
using DigestState = std::array<u32, kWords>;

// The constants are the first 32 bits of fractions that the standards name. A double has 20 more,
// so no library's rounding reaches them.
u32 fraction_bits(double x) { return static_cast<u32>(std::ldexp(x - std::floor(x), 32)); }

template <size_t kCount>
std::array<u32, kCount> roots_of_primes(double (*root)(double)) {
  std::array<u32, kCount> words{};
  for (u32 number = 2, found = 0; found < kCount; ++number) {
    u32 divisor = 2;
    while (number % divisor != 0) ++divisor;
    if (divisor == number) words[found++] = fraction_bits(root(number));
  }
  return words;
}

// All three pad the text alike, and add what `mix` makes of each block to the state.
template <std::endian kOrder, size_t kWords, typename Mix>
std::array<u8, 4 * kWords> digest_of(std::string_view text, DigestState<kWords> state, Mix mix) {
  constexpr size_t kBlockBytes = sizeof(DigestBlock);
  constexpr bool kIsBig = kOrder == std::endian::big;
  const auto in_order = [](u32 word) {
    return kOrder == std::endian::native ? word : __builtin_bswap32(word);
  };
  const size_t blocks = ((text.size() + sizeof(u64)) / kBlockBytes) + 1;
  for (size_t number = 0; number < blocks; ++number) {
    const std::string_view own =
        text.substr(std::min(number * kBlockBytes, text.size()), kBlockBytes);
    DigestBlock block{};
    char* const end = copy_text(own, reinterpret_cast<char*>(block.data()));
    if (number == text.size() / kBlockBytes) *end = '\x80';
    for (u32& word : block) word = in_order(word);
    if (number + 1 == blocks) {
      const u64 bits = u64{text.size()} * 8;
      block[kIsBig ? 15 : 14] = static_cast<u32>(bits);
      block[kIsBig ? 14 : 15] = static_cast<u32>(bits >> 32);
    }
    std::ranges::transform(state, mix(state, block), state.begin(), std::plus<>());
  }
  for (u32& word : state) word = in_order(word);
  return std::bit_cast<std::array<u8, 4 * kWords>>(state);
}

constexpr u32 bits_chosen(u32 by, u32 set, u32 clear) { return clear ^ (by & (set ^ clear)); }
constexpr u32 bits_of_most(u32 a, u32 b, u32 c) { return bits_chosen(a ^ b, c, a); }

DigestState<4> mix_md5(const DigestState<4>& state, const DigestBlock& block) {
  static const auto kSines = [] {
    std::array<u32, 64> words{};
    for (u32 step = 0; step < words.size(); ++step)
      words[step] = fraction_bits(std::abs(std::sin(step + 1.0)));
    return words;
  }();
  constexpr std::array kTurns = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};
  DigestState<4> now = state;
#pragma GCC unroll 64
  for (u32 step = 0; step < 64; ++step) {
    const auto [a, b, c, d] = now;
    const u32 round = step / 16;
    const std::array mixed = {bits_chosen(b, c, d), bits_chosen(d, b, c), b ^ c ^ d, c ^ (b | ~d)};
    const std::array word = {step, (5 * step) + 1, (3 * step) + 5, 7 * step};
    const u32 sum = a + kSines[step] + block[word[round] % 16] + mixed[round];
    now = {d, b + std::rotl(sum, kTurns[(4 * round) + (step % 4)]), b, c};
  }
  return now;
}

DigestState<5> mix_sha1(const DigestState<5>& state, DigestBlock words) {
  constexpr std::array<u32, 4> kAddends = {0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  DigestState<5> now = state;
#pragma GCC unroll 80
  for (u32 step = 0; step < 80; ++step) {
    const auto back = [&](u32 steps) { return words[(step - steps) % 16]; };
    if (step >= 16) words[step % 16] = std::rotl(back(3) ^ back(8) ^ back(14) ^ back(16), 1);
    const auto [a, b, c, d, e] = now;
    const std::array mixed = {bits_chosen(b, c, d), b ^ c ^ d, bits_of_most(b, c, d), b ^ c ^ d};
    now = {std::rotl(a, 5) + mixed[step / 20] + e + kAddends[step / 20] + back(0), a,
           std::rotl(b, 30), c, d};
  }
  return now;
}

DigestState<8> mix_sha256(const DigestState<8>& state, DigestBlock words) {
  static const auto kAddends = roots_of_primes<64>([](double x) { return std::cbrt(x); });
  const auto turned = [](u32 x, int by, int and_by) {
    return std::rotr(x, by) ^ std::rotr(x, and_by);
  };
  DigestState<8> now = state;
#pragma GCC unroll 16
  for (u32 step = 0; step < 64; ++step) {
    const auto back = [&](u32 steps) { return words[(step - steps) % 16]; };
    if (step >= 16) {
      words[step % 16] += (turned(back(15), 7, 18) ^ (back(15) >> 3)) + back(7) +
                          (turned(back(2), 17, 19) ^ (back(2) >> 10));
    }
    const auto [a, b, c, d, e, f, g, h] = now;
    const u32 sum =
        h + (turned(e, 6, 11) ^ std::rotr(e, 25)) + bits_chosen(e, f, g) + kAddends[step] + back(0);
    now = {sum + (turned(a, 2, 13) ^ std::rotr(a, 22)) + bits_of_most(a, b, c),
           a,
           b,
           c,
           d + sum,
           e,
           f,
           g};
  }
  return now;
}

}  // namespace

std::array<u8, 16> md5(std::string_view text) {
  return digest_of<std::endian::little, 4>(text, {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476},
                                           mix_md5);
}

std::array<u8, 20> sha1(std::string_view text) {
  return digest_of<std::endian::big, 5>(
      text, {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}, mix_sha1);
}

std::array<u8, 32> sha256(std::string_view text) {
  static const auto kStart = roots_of_primes<8>([](double x) { return std::sqrt(x); });
  return digest_of<std::endian::big, 8>(text, kStart, mix_sha256);
}

}  // namespace sluice::text
