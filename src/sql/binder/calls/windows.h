#pragma once

#include "base/word_list.h"
#include "sql/binder/calls/coercion.h"
#include "sql/parser/syntax.h"
#include "function/window.h"

namespace sluice::sql {

// In the order of `WindowCall::Kind`.
inline constexpr WordList kRankingFunctions{
    "row_number rank dense_rank percent_rank cume_dist ntile"};
inline constexpr WordList kPickingFunctions{"lag lead first_value last_value nth_value"};

[[nodiscard]] inline bool is_window_function(std::string_view name) {
  return kRankingFunctions.contains(name) || kPickingFunctions.contains(name);
}

// One of the functions above, without what follows its OVER.
[[nodiscard]] WindowCall call_window(std::string_view name, std::span<const Operand> args);
[[nodiscard]] WindowCall window_of(AggregateCall aggregate);
// The window has its order by now. `amount` is given if the edge has one.
[[nodiscard]] FrameEdge frame_edge(const WindowCall& window, syntax::Window::Unit unit,
                                   syntax::FrameEdge::Kind kind, const Operand& amount);

// Whether they sort rows into the same partitions and the same order.
[[nodiscard]] bool same_layout(const WindowCall& a, const WindowCall& b);
[[nodiscard]] bool same_window(const WindowCall& a, const WindowCall& b);

}  // namespace sluice::sql
