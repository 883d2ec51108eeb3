#pragma once

#include <utility>

#include "sluice/arrow_abi.h"

namespace sluice::io {

// An ArrowSchema, ArrowArray or ArrowArrayStream that is released with its owner.
template <typename Raw>
class Owned {
 public:
  Owned() = default;
  // Moves the structure, leaving `source` marked as released.
  explicit Owned(Raw& source) : raw_(source) { source.release = nullptr; }
  Owned(Owned&& other) noexcept : Owned(other.raw_) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Owned() {
    if (raw_.release != nullptr) raw_.release(&raw_);
  }

  explicit operator bool() const { return raw_.release != nullptr; }
  [[nodiscard]] Raw* get() { return &raw_; }
  const Raw& operator*() const { return raw_; }
  const Raw* operator->() const { return &raw_; }

 private:
  Raw raw_{};
};

}  // namespace sluice::io
