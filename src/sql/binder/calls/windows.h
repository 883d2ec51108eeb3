#pragma once

#include "base/word_list.h"
#include "sql/binder/calls/coercion.h"
#include "sql/parser/syntax.h"
#include "sql/query.h"

namespace sluice::sql {

// In the order of `WindowCall::Kind`.
inline constexpr WordList kRankingFunctions{
    "row_number rank dense_rank percent_rank cume_dist ntile"};
inline constexpr WordList kPickingFunctions{"lag lead first_value last_value nth_value"};

[[nodiscard]] inline bool is_window_function(std::string_view name) {
  return kRankingFunctions.contains(name) || kPickingFunctions.contains(name);
}

// Until `lift_windows`, window i of a query is the Input that is i places past this one.
inline constexpr size_t kFirstWindowInput = size_t{1} << 29;

// One of the functions above, without what follows its OVER.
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
