#include <unordered_map>

#include "logical/copy.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

using Readers = std::unordered_map<const logical::Cte*, size_t>;

// A scan is as quick as reading kept rows, and takes each reader's filters.
bool is_short_scan(const logical::Node& root) {
  constexpr size_t kMostSteps = 8;
  const logical::Node* node = &root;
  for (size_t step = 0; step < kMostSteps; ++step, node = node->inputs.front().get()) {
    if (!node->is<logical::Filter>() && !node->is<logical::Project>()) break;
  }
  return node->is<logical::Scan>();
}

// The shared plans below have had their turn.
void inline_into(logical::NodePtr& node, const Readers& readers, logical::ColumnIds& ids) {
  for (logical::NodePtr& input : node->inputs) inline_into(input, readers, ids);
  auto* const ref = node->as<logical::CteRef>();
  if (ref == nullptr || ref->cte->must_materialize) return;
  logical::Copy copy;
  if (readers.at(ref->cte.get()) == 1) {
    copy.plan = std::move(ref->cte->plan);
  } else if (is_short_scan(*ref->cte->plan)) {
    copy = logical::copy_of(*ref->cte->plan, ids);
  } else {
    return;
  }
  for (logical::Computed& column : ref->columns) column.expr = copy.columns.in(column.expr);
  node = logical::make_project(std::move(copy.plan), std::move(ref->columns));
}

}  // namespace

void inline_ctes(Context& context) {
  Readers readers;
  logical::for_nodes(context.plan, [&](logical::Node& node) {
    if (const auto* const ref = node.as<logical::CteRef>()) ++readers[ref->cte.get()];
  });
  if (readers.empty()) return;
  logical::for_trees(context.plan,
                     [&](logical::NodePtr& root) { inline_into(root, readers, context.plan.ids); });
}

}  // namespace sluice::optimizer
