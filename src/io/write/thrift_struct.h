#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/integers.h"

namespace sluice::io {

inline std::string varint_of(u64 value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

// A structure in Thrift's compact protocol. Its fields' numbers must rise, by less than 16 a time.
class ThriftStruct {
 public:
  enum class Kind : u8 { True = 1, False = 2, I32 = 5, I64 = 6, Text = 8, List = 9, Struct = 12 };

  // Numbers are never negative, so their zigzag form is their double.
  static std::string number_of(u64 value) { return varint_of(2 * value); }
  static std::string text_of(std::string_view text) { return varint_of(text.size()).append(text); }

  ThriftStruct& flag(int field, bool value) {
    return add(field, value ? Kind::True : Kind::False, "");
  }
  ThriftStruct& int32(int field, u64 value) { return add(field, Kind::I32, number_of(value)); }
  ThriftStruct& int64(int field, u64 value) { return add(field, Kind::I64, number_of(value)); }
  ThriftStruct& text(int field, std::string_view value) {
    return add(field, Kind::Text, text_of(value));
  }
  ThriftStruct& child(int field, const ThriftStruct& value) {
    return add(field, Kind::Struct, value.bytes());
  }
  // The items are encoded already.
  ThriftStruct& list(int field, Kind kind, std::span<const std::string> items) {
    constexpr size_t kLong = 15;
    std::string all(
        1, static_cast<char>((std::min(items.size(), kLong) << 4) | static_cast<u8>(kind)));
    if (items.size() >= kLong) all += varint_of(items.size());
    for (const std::string& item : items) all += item;
    return add(field, Kind::List, all);
  }

  [[nodiscard]] std::string bytes() const { return fields_ + '\0'; }

 private:
  ThriftStruct& add(int field, Kind kind, std::string_view value) {
    fields_ += static_cast<char>(((field - last_field_) << 4) | static_cast<u8>(kind));
    fields_ += value;
    last_field_ = field;
    return *this;
  }

  std::string fields_;
  int last_field_ = 0;
};

}  // namespace sluice::io
