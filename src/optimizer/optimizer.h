// Rewrites a plan into one that gives the same rows sooner. `optimizer.cpp` has the list of rules,
// and each rule has a file.
#pragma once

#include <bitset>
#include <string_view>

#include "logical/plan.h"

namespace sluice::optimizer {

// By their place in the list.
using DisabledRules = std::bitset<32>;

// Of names with commas between them. Throws for a name that is no rule's.
[[nodiscard]] DisabledRules rules_named(std::string_view names);

struct Settings {
  DisabledRules disabled;
  // Otherwise rows are estimated only where a choice rests on them.
  bool estimates_all = false;
};

void optimize(logical::Plan& plan, Workers& workers, const Settings& settings = {});

}  // namespace sluice::optimizer
