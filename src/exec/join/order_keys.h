#pragma once

#include "exec/chunk.h"

namespace sluice::exec::join {

// Turns values into unsigned numbers that compare as the values do, where one side of the
// comparison is always a value of the build side.
class OrderKeys {
 public:
  struct Keys {
    Buffer<u64> numbers;
    Buffer<u8> is_null;
  };

  static Task<OrderKeys> for_build_side(const Chunk& build, ExprPtr expr, Workers& workers);
  Task<Keys> of(const Chunk& chunk, ExprPtr expr, Workers& workers) const;

 private:
  void write(const Vector& values, u64* numbers) const;

  // For text and 128-bit numbers, which become twice their rank in it, and one more if they are in
  // it.
  std::shared_ptr<const Vector> dictionary_;
};

}  // namespace sluice::exec::join
