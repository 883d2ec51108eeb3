// Totals and extremes of any frames. A tree has the fold of each four places, of each four of
// those, and so on, so a frame of any length takes few reads and no thread waits for another.
#pragma once

#include <functional>

#include "gpu/relations/frames.h"

namespace sluice::gpu {

// Folds unsigned numbers of several words, the lowest first.
struct Fold {
  enum class Kind : u8 { Sum, Least };
  using Number = std::vector<std::string>;

  Kind kind;
  u32 words;
  // Both write in a loop of `open_places`.
  std::function<Number(KernelWriter&)> write_leaf;
  std::function<void(KernelWriter&, const Number&)> write_result;
};

// An empty frame's sum is zero, and its least has every bit set.
Task<Done> fold_frames(const Fold& fold, const Frames& frames, const Ordered& ordered, Gpu& gpu);

}  // namespace sluice::gpu
