#pragma once

#include <memory>
#include <span>

#include "base/integers.h"
#include "base/memory_budget.h"
#include "storage/encoding.h"

namespace sluice {

// An array of 1, 2, 4 or 8 byte codes. Zeros pad it to a multiple of `kPadding` codes, so vector
// loads on any back end may run past the last one.
class Codes {
 public:
  static constexpr u32 kPadding = 64;

  Codes(unsigned width, u32 size) : Codes(width, size, false) {}
  // For codes that last only as long as a query. They may take a quarter more than they need.
  [[nodiscard]] static Codes recycled(unsigned width, u32 size) { return {width, size, true}; }

  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] u32 size() const { return size_; }
  [[nodiscard]] std::span<const std::byte> padded_bytes() const { return {bytes_.get(), padded_}; }

  template <typename Code>
  [[nodiscard]] Code* data() {
    return reinterpret_cast<Code*>(bytes_.get());
  }
  template <typename Code>
  [[nodiscard]] const Code* data() const {
    return reinterpret_cast<const Code*>(bytes_.get());
  }
  // Calls `body` with a pointer to the first code.
  template <typename Body>
  decltype(auto) visit(Body&& body) const {
    return with_code_type(width_, [&]<typename Code>(Code) { return body(data<Code>()); });
  }

  void read(u32 first, std::span<u64> out) const;
  void gather(std::span<const u32> rows, std::span<u64> out) const;
  void write(u32 first, std::span<const u64> codes);

 private:
  Codes(unsigned width, u32 size, bool recycles);

  struct Free {
    size_t recycled;  // Its bytes, if it is the recycler's.

    void operator()(std::byte* bytes) const;
  };

  unsigned width_;
  u32 size_;
  size_t padded_;
  MemoryCharge charge_;
  std::unique_ptr<std::byte, Free> bytes_;
};

}  // namespace sluice
