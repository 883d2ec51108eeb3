#pragma once

#include "exec/window/layout.h"

namespace sluice::exec::window {

// Finds the places that each place reads.
class Frames {
 public:
  static Task<Frames> of(const WindowCall& window, Sorted sorted);

  [[nodiscard]] Buffer<Places> in(const Block& block) const;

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
