#pragma once

#include <algorithm>
#include <string_view>

#include "base/buffer.h"

namespace sluice {

// Bytes while they are written. They count against the memory limit. Unlike a string, it lets a
// writer store a whole word and keep only part of it.
class ByteBuilder {
 public:
  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] const char* data() const { return bytes_.data(); }
  // NOLINTNEXTLINE(google-explicit-constructor): it stands in for a string.
  operator std::string_view() const { return {bytes_.data(), size_}; }

  void clear() { size_ = 0; }
  // At least that many bytes after the end, of which `keep` then takes the first.
  [[nodiscard]] char* room(size_t count) {
    if (bytes_.size() - size_ <= count) [[unlikely]]
      grow(count);
    return bytes_.data() + size_;
  }
  void keep(size_t count) { size_ += count; }

  ByteBuilder& operator+=(char byte) {
    *room(1) = byte;
    keep(1);
    return *this;
  }
  ByteBuilder& operator+=(std::string_view more) {
    std::char_traits<char>::copy(room(more.size()), more.data(), more.size());
    keep(more.size());
    return *this;
  }

 private:
  [[gnu::noinline]] void grow(size_t count) { bytes_.resize(size_ + std::max(size_, count) + 64); }

  Buffer<char> bytes_;
  size_t size_ = 0;
};

}  // namespace sluice
