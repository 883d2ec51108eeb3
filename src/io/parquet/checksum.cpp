// zlib has this too, but is optional.
#include "io/parquet/checksum.h"

#include <array>

namespace sluice::io::parquet {
namespace {

constexpr size_t kChecksumStride = 16;

// Table n gives what a byte adds when n more bytes follow it, so their lookups are independent.
constexpr auto kChecksumTables = [] {
  constexpr u32 kPolynomial = 0xedb88320;
  std::array<std::array<u32, 256>, kChecksumStride> tables{};
  for (u32 byte = 0; byte < 256; ++byte) {
    u32 rest = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) rest = (rest >> 1) ^ ((rest & 1) * kPolynomial);
      table[byte] = rest;
    }
  }
  return tables;
}();

}  // namespace

u32 page_checksum(std::string_view bytes) {
  u32 sum = ~u32{0};
  for (; bytes.size() >= kChecksumStride; bytes.remove_prefix(kChecksumStride)) {
    u32 next = 0;
#pragma GCC unroll 16
    for (size_t at = 0; at < kChecksumStride; ++at) {
      const u32 carried = at < sizeof(sum) ? sum >> (8 * at) : 0;
      next ^=
          kChecksumTables[kChecksumStride - 1 - at][(static_cast<u8>(bytes[at]) ^ carried) & 0xff];
    }
    sum = next;
  }
  for (const char byte : bytes)
    sum = (sum >> 8) ^ kChecksumTables[0][(static_cast<u8>(byte) ^ sum) & 0xff];
  return ~sum;
}

}  // namespace sluice::io::parquet
