#pragma once

#include <algorithm>

#include "exec/window/layout.h"

namespace sluice::exec::window {

// Calls `change(places, sign)` for those that leave and enter. A frame of months may step back.
template <typename Change>
void slide(Places& frame, Places next, Change change) {
  change({frame.first, std::min(frame.end, next.first)}, -1);
  change({std::max(frame.first, next.end), frame.end}, -1);
  change({next.first, std::min(next.end, frame.first)}, 1);
  change({std::max(next.first, frame.end), next.end}, 1);
  frame = next;
}

// What an exclusion leaves of a frame: the places before it, perhaps the row's own, and those
// after.
using Pieces = std::array<Places, 3>;

// Finds the places that each place reads.
class Frames {
 public:
  static Task<Frames> of(const WindowCall& window, Sorted sorted);

  [[nodiscard]] Buffer<Places> in(const Block& block) const;
  // In its place, for a window that has an exclusion.
  [[nodiscard]] bool excludes() const { return window_->exclusion != Exclusion::None; }
  [[nodiscard]] Buffer<Pieces> pieces_in(const Block& block) const;

 private:
  struct Edge {
    std::optional<i64> steps;
    ByPlace bounds;
    std::shared_ptr<const Vector> keys;
  };

  Frames(const WindowCall& window, const Layout& layout) : window_(&window), layout_(&layout) {}

  // The first place in each frame, or the first after it.
  template <bool kIsEnd>
  void find(const Block& block, Places* frames) const;
  template <typename T>
  [[nodiscard]] u32 search(std::span<const T> values, const Vector& keys, const T& bound,
                           bool is_end, Places partition, u32 near) const;

  const WindowCall* window_;
  const Layout* layout_;
  std::array<Edge, 2> edges_;  // The start and the end.
};

}  // namespace sluice::exec::window
