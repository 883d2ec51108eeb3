#include "exec/plan_tree.h"

#include <fmt/ranges.h>

#include "logical/walk.h"

namespace sluice::exec {

PlanTree::PlanTree(const logical::Plan& plan, const logical::Describer& describer) {
  const auto add_under = [&](std::string heading, const logical::Node& root) {
    lines_.push_back({std::move(heading)});
    add(root, "└─ ", "   ", describer);
  };
  add(*plan.root, "", "", describer);
  for (size_t index = 0; index < plan.subqueries.size(); ++index) {
    if (const logical::NodePtr& root = plan.subqueries[index].plan)
      add_under(describer.name_of(logical::kFirstSubqueryValue + index), *root);
  }
  for (const logical::CtePtr& cte : logical::ctes_of(plan))
    add_under("With " + cte->name, *cte->plan);
}

void PlanTree::add(const logical::Node& node, const std::string& branch, const std::string& indent,
                   const logical::Describer& describer) {
  lines_.push_back({branch + describer.describe(node), &node});
  for (const logical::NodePtr& input : node.inputs) {
    const bool is_last = input == node.inputs.back();
    add(*input, indent + (is_last ? "└─ " : "├─ "), indent + (is_last ? "   " : "│  "), describer);
  }
}

std::string PlanTree::text(const Execution& execution) const {
  std::vector<std::string> lines;
  for (const auto& [text, node] : lines_) {
    lines.push_back(text);
    if (node == nullptr) continue;
    const Execution::Notes notes = execution.notes_on(*node);
    std::vector<std::string> figures = {
        fmt::format("about {:.0f} row{}", node->rows, node->rows < 1.5 ? "" : "s")};
    if (notes.rows) figures.push_back(fmt::format("actually {}", *notes.rows));
    if (!notes.method.empty()) figures.emplace_back(notes.method);
    if (notes.pipeline)
      std::ranges::move(execution.dispatcher.routes_of(*notes.pipeline),
                        std::back_inserter(figures));
    lines.back() += fmt::format("  ({})", fmt::join(figures, "; "));
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace sluice::exec
