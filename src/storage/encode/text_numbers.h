#pragma once

#include <span>
#include <string_view>

#include "types/vector.h"

namespace sluice {

// Numbers texts from 1, in the order that they first appear. 0 stands for NULL.
class TextNumbers {
 public:
  // `states` may be empty.
  void number(std::span<const std::string_view> texts, std::span<const State> states, u32* out);

  // Text n is at place n - 1. They view what was given, until the caller points them at copies.
  [[nodiscard]] std::span<std::string_view> texts() { return texts_; }
  // Frees the table, after which nothing more can be numbered.
  void close() { slots_ = Buffer<Slot>(); }

 private:
  struct Slot {
    u32 hash = 0;
    u32 number = 0;
  };

  u32 number_of(std::string_view text, u32 hash);
  void grow();

  Buffer<Slot> slots_ = Buffer<Slot>(64);
  Buffer<std::string_view> texts_;
};

}  // namespace sluice
