#pragma once

#include "function/registry.h"
#include "sql/binder/calls/coercion.h"
#include "sql/parser/syntax.h"
#include "sql/query.h"

namespace sluice::sql {

[[nodiscard]] inline bool is_window_function(std::string_view name) {
  return find_window(name) != nullptr;
}
[[nodiscard]] inline bool takes_ignore_nulls(std::string_view name) {
  return is_window_function(name) && !find_window(name)->returns;
}

// Until `lift_windows`, window i of a query is the Input that is i places past this one.
inline constexpr size_t kFirstWindowInput = size_t{1} << 29;

// A window function, without what follows its OVER.
[[nodiscard]] WindowCall call_window(std::string_view name, std::span<const Operand> args);
[[nodiscard]] WindowCall window_of(AggregateCall aggregate);
// The window has its order by now. `amount` is given if the edge has one.
[[nodiscard]] FrameEdge frame_edge(const WindowCall& window, syntax::Window::Unit unit,
                                   syntax::FrameEdge::Kind kind, const Operand& amount);

// Whether they sort rows into the same partitions and the same order.
[[nodiscard]] bool same_layout(const WindowCall& a, const WindowCall& b);
[[nodiscard]] bool same_window(const WindowCall& a, const WindowCall& b);

// Moves the windows, the order and the outputs to a query above the rest.
[[nodiscard]] Query lift_windows(Query query);

}  // namespace sluice::sql
