#pragma once

#include "exec/operators.h"

namespace sluice::exec {

// A plan as EXPLAIN shows it: a line for each operator, with its rows, and its route where a
// pipeline starts. The plan must outlive it.
class PlanTree {
 public:
  PlanTree(const logical::Plan& plan, const logical::Describer& describer);

  [[nodiscard]] std::string text(const Execution& execution) const;

 private:
  struct Line {
    std::string text;
    const logical::Node* node = nullptr;  // Null for a heading.
  };

  void add(const logical::Node& node, const std::string& branch, const std::string& indent,
           const logical::Describer& describer);

  std::vector<Line> lines_;
};

}  // namespace sluice::exec
