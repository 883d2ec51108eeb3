// Tests of sixteen bytes at once, which every instruction set has without run-time dispatch.
#pragma once

#include <hwy/highway.h>

#include <array>

#include "base/integers.h"

namespace sluice::io::textual {

class SixteenBytes {
 public:
  static constexpr size_t kSize = 16;

  explicit SixteenBytes(const char* bytes) : bytes_(reinterpret_cast<const u8*>(bytes)) {}

  // Bit i of each result is for byte i.
  [[nodiscard]] u32 equal(char byte) const {
    return mask([byte](auto tag, auto bytes) { return Eq(bytes, splat(tag, byte)); });
  }
  [[nodiscard]] u32 digits() const {
    return mask(
        [](auto tag, auto bytes) { return Lt(Sub(bytes, splat(tag, '0')), splat(tag, 10)); });
  }

 private:
  using Tag = hwy::HWY_NAMESPACE::CappedTag<u8, kSize>;

  static hwy::HWY_NAMESPACE::Vec<Tag> splat(Tag tag, char byte) {
    return Set(tag, static_cast<u8>(byte));
  }

  template <typename Test>
  [[nodiscard]] u32 mask(Test test) const {
    const Tag tag;
    u32 bits = 0;
    for (size_t at = 0; at < kSize; at += Lanes(tag)) {
      std::array<u8, 8> stored{};
      StoreMaskBits(tag, test(tag, LoadU(tag, bytes_ + at)), stored.data());
      bits |= (stored[0] | (u32{stored[1]} << 8)) << at;
    }
    return bits;
  }

  const u8* bytes_;
};

}  // namespace sluice::io::textual
