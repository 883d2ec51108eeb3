#pragma once

#include "function/registry.h"
#include "function/window.h"
#include "sql/binder/calls/type_rules.h"
#include "sql/parser/syntax.h"

namespace sluice::sql {

[[nodiscard]] inline bool is_window_function(std::string_view name) {
  return find_window(name) != nullptr;
}
[[nodiscard]] inline bool takes_ignore_nulls(std::string_view name) {
  return name == "first" || name == "last" ||
         (is_window_function(name) && !find_window(name)->returns);
}

// A window function, without what follows its OVER.
[[nodiscard]] WindowCall call_window(std::string_view name, std::span<const Operand> args);
[[nodiscard]] WindowCall window_of(AggregateCall aggregate);
// The window has its order by now. `amount` is given if the edge has one.
[[nodiscard]] FrameEdge frame_edge(const WindowCall& window, syntax::Window::Unit unit,
                                   syntax::FrameEdge::Kind kind, const Operand& amount);

// Whether they sort rows into the same partitions and the same order.
[[nodiscard]] bool same_layout(const WindowCall& a, const WindowCall& b);
[[nodiscard]] bool same_window(const WindowCall& a, const WindowCall& b);

}  // namespace sluice::sql
