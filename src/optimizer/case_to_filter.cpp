#include "function/binding/build.h"
#include "logical/walk.h"
#include "optimizer/rules.h"

namespace sluice::optimizer {
namespace {

// Every aggregate passes over NULLs. A filter of its own must stay the first to be tested.
void take_condition(AggregateCall& call) {
  if (!call.argument || call.filter || call.second || call.argument->op != Op::Case) return;
  const std::vector<ExprPtr> args = call.argument->args;
  if (args.size() != 3 || !binding::is_null_constant(args[2])) return;
  call.filter = args[0];
  call.argument = args[1];
}

}  // namespace

void case_to_filter(Context& context) {
  logical::for_nodes(context.plan, [](logical::Node& node) {
    if (auto* const aggregate = node.as<logical::Aggregate>()) {
      for (logical::Aggregated& column : aggregate->aggregates) take_condition(column.call);
    }
  });
}

}  // namespace sluice::optimizer
