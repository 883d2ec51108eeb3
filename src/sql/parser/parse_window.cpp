#include <algorithm>
#include <utility>

#include "sql/diagnostics.h"
#include "sql/parser/parser.h"
#include "types/text_cursor.h"

namespace sluice::sql {
namespace {

using syntax::NamedWindow;
using syntax::Node;
using Edge = syntax::FrameEdge::Kind;

bool at_frame(const TokenStream& tokens) {
  return tokens.at("rows") || tokens.at("range") || tokens.at("groups");
}

syntax::FrameEdge parse_edge(TokenStream& tokens) {
  if (tokens.accept_all({"unbounded", "preceding"})) return {Edge::First};
  if (tokens.accept_all({"unbounded", "following"})) return {Edge::Last};
  if (tokens.accept_all({"current", "row"})) return {Edge::Current};
  syntax::FrameEdge edge{Edge::Preceding, parse_expression(tokens)};
  if (tokens.accept("following")) {
    edge.kind = Edge::Following;
  } else if (!tokens.accept("preceding")) {
    tokens.fail("PRECEDING or FOLLOWING");
  }
  return edge;
}

void parse_frame(TokenStream& tokens, syntax::Window& window) {
  const Token& unit = tokens.take();
  if (unit.text == "rows") window.unit = syntax::Window::Unit::Rows;
  if (unit.text == "groups") window.unit = syntax::Window::Unit::Groups;
  const bool has_end = tokens.accept("between");
  window.start = parse_edge(tokens);
  if (has_end) {
    tokens.expect("and");
    window.end = parse_edge(tokens);
  }
  if (window.start.kind > window.end.kind || window.start.kind == Edge::Last ||
      window.end.kind == Edge::First)
    fail_at(ErrorKind::Syntax, unit.offset, "this frame ends before it starts");
  if (window.start.kind == Edge::First && window.end.kind == Edge::Last)
    window.unit = syntax::Window::Unit::Rows;  // As DuckDB names it.
  if (!tokens.accept("exclude") || tokens.accept_all({"no", "others"})) return;
  if (tokens.accept_all({"current", "row"})) {
    window.exclusion = "CURRENT ROW";
  } else if (tokens.at("group") || tokens.at("ties")) {
    window.exclusion = tokens.take().text == "group" ? "GROUP" : "TIES";
  } else {
    tokens.fail("CURRENT ROW, GROUP, TIES or NO OTHERS");
  }
}

syntax::Window parse_window(TokenStream& tokens) {
  syntax::Window window;
  tokens.expect("(");
  if (tokens.at_name() && !tokens.at("partition") && !at_frame(tokens))
    window.base = tokens.take_text();
  if (tokens.accept("partition")) {
    tokens.expect("by");
    do {
      window.partition_by.push_back(parse_expression(tokens));
    } while (list_continues(tokens));
  }
  if (tokens.accept("order")) {
    const size_t offset = tokens.offset();
    window.order_by = parse_orderings(tokens);
    if (std::ranges::any_of(window.order_by, [](const auto& key) { return !key.expr; }))
      refuse_at(offset, "ORDER BY ALL in a window");
  }
  if (at_frame(tokens)) parse_frame(tokens, window);
  tokens.expect(")");
  return window;
}

const syntax::Window* find_window(std::span<const NamedWindow> windows, std::string_view name) {
  for (const NamedWindow& named : windows) {
    if (equal_ignoring_case(named.name.text, name)) return &named.window;
  }
  return nullptr;
}

void expand(syntax::Window& window, std::span<const NamedWindow> windows) {
  const syntax::Name name = std::exchange(window.base, {});
  if (name.text.empty()) return;
  const syntax::Window* const base = find_window(windows, name.text);
  if (base == nullptr) fail_at(ErrorKind::Binding, name.offset, "unknown window \"{}\"", name.text);
  if (window.is_only_base) {
    window = *base;
    return;
  }
  if (base->has_frame() || (!base->partition_by.empty() && !window.partition_by.empty()) ||
      (!base->order_by.empty() && !window.order_by.empty())) {
    fail_at(ErrorKind::Binding, name.offset,
            "the window \"{}\" can be extended only if it has no frame, and only by clauses that "
            "it lacks",
            name.text);
  }
  if (window.partition_by.empty()) window.partition_by = base->partition_by;
  if (window.order_by.empty()) window.order_by = base->order_by;
}

void rise_above_window(Node& call) {
  const syntax::Window& window = *call.window;
  for (const Node& key : window.partition_by) rise_above(call, key.height);
  for (const syntax::Ordering& key : window.order_by) rise_above(call, key.expr.value().height);
  for (const syntax::FrameEdge* edge : {&window.start, &window.end}) {
    if (edge->amount) rise_above(call, edge->amount->height);
  }
}

void expand_within(Node& node, std::span<const NamedWindow> windows) {
  for (Node& arg : node.args) {
    expand_within(arg, windows);
    rise_above(node, arg.height);
  }
  if (!node.window) return;
  expand(*node.window, windows);
  rise_above_window(node);
}

}  // namespace

void parse_over(TokenStream& tokens, Node& call) {
  call.window = std::make_shared<syntax::Window>(
      tokens.at_name() ? syntax::Window{.base = tokens.take_text(), .is_only_base = true}
                       : parse_window(tokens));
  rise_above_window(call);
}

std::vector<NamedWindow> parse_named_windows(TokenStream& tokens) {
  std::vector<NamedWindow> windows;
  do {
    syntax::Name name = tokens.expect_name("the name of a window");
    if (find_window(windows, name.text) != nullptr)
      fail_at(ErrorKind::Binding, name.offset, "WINDOW defines \"{}\" twice", name.text);
    tokens.expect("as");
    syntax::Window window = parse_window(tokens);
    expand(window, windows);
    windows.push_back({std::move(name), std::move(window)});
  } while (list_continues(tokens));
  return windows;
}

void expand_named_windows(TokenStream& tokens, syntax::Select& select) {
  const auto expand_in = [&](Node& node) {
    expand_within(node, select.windows);
    tokens.tallest() = std::max(tokens.tallest(), node.height);
  };
  for (syntax::Item& item : select.items) expand_in(item.expr);
  if (select.qualify) expand_in(*select.qualify);
  for (syntax::Ordering& ordering : select.order_by) {
    if (ordering.expr) expand_in(*ordering.expr);
  }
}

}  // namespace sluice::sql
