#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <string_view>

#include "base/error.h"
#include "base/integers.h"

namespace sluice::io::parquet {

static_assert(std::endian::native == std::endian::little);

// A page is followed by this many readable bytes, so that decoders may load whole words.
inline constexpr size_t kSlack = 64;

[[noreturn]] inline void fail_as_damaged(std::string_view why) {
  fail(ErrorKind::File, "it is damaged: {}", why);
}

template <typename T>
T load(const char* place) {
  T value;
  std::memcpy(&value, place, sizeof(T));
  return value;
}

// Takes values from the front of some bytes, and throws rather than pass their end.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  [[nodiscard]] std::string_view rest() const { return rest_; }
  // Whether more bytes would have spared the last failure.
  [[nodiscard]] bool ran_out() const { return ran_out_; }

  std::string_view bytes(u64 count) {
    if (count > rest_.size()) {
      ran_out_ = true;
      fail_as_damaged("some data ends too soon");
    }
    const std::string_view taken(rest_.data(), static_cast<size_t>(count));
    rest_.remove_prefix(taken.size());
    return taken;
  }
  template <typename T>
  T fixed() {
    return load<T>(bytes(sizeof(T)).data());
  }
  u64 varint() {
    u64 value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = fixed<u8>();
      value |= u64{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail_as_damaged("a number is too long");
  }
  i64 zigzag() {
    const u64 value = varint();
    return static_cast<i64>((value >> 1) ^ (0 - (value & 1)));
  }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace sluice::io::parquet
