#pragma once

#include <functional>

#include "exec/operators.h"
#include "physical/search.h"
#include "physical/tabulate.h"

namespace sluice::exec {

// A chunk as the segment that programs are planned on, with only the columns that they read.
class ScanInput {
 public:
  // `exprs` are what they read besides the filters. Some may be null.
  static Task<ScanInput> of(const Chunk& chunk, std::vector<ExprPtr> exprs, Execution& execution);

  [[nodiscard]] const Segment& segment() const { return segment_; }
  [[nodiscard]] ExprPtr over_segment(const ExprPtr& expr) const {
    return by_position(expr, columns_);
  }
  // With the tests of keys, which read the leaves of `context`.
  [[nodiscard]] const ExprPtr& filter() const { return filter_; }
  [[nodiscard]] physical::SearchExtractor extractor() const;
  // Answers the searches, too.
  Task<physical::PlanningContext> context(const physical::SearchExtractor& extractor) const;

  // A back end reports only the row that failed. Evaluating it again on the host gives the message.
  [[noreturn]] void throw_error_of(u32 row, std::span<const ExprPtr> others) const;

 private:
  explicit ScanInput(Execution& execution) : execution_(&execution) {}

  Task<Done> fetch_column(ChunkColumn column, bool is_computed_with);
  Task<Done> add_key_test(KeyTest test, std::vector<ExprPtr>& conjuncts);
  void begin_scan(const ChunkOrigin& origin) const;

  Execution* execution_;
  ColumnSet columns_;
  Segment segment_;
  std::vector<ExprPtr> conditions_;
  ExprPtr filter_;
  std::vector<physical::Leaf> key_leaves_;
  bool is_on_device_ = false;
};

// What `make` plans, once the context holds each long evaluation that it asks for.
template <typename Plan>
Task<Plan> plan_on(physical::PlanningContext& context, const std::function<Plan()>& make) {
  context.evaluated.emplace();
  while (true) {
    physical::NeedsEvaluation wanted;
    try {
      Plan made = make();
      context.evaluated.reset();
      co_return made;
    } catch (const physical::NeedsEvaluation& thrown) {
      wanted = thrown;
    }
    physical::EvaluatedAhead values = co_await physical::evaluate_ahead(wanted, *context.workers);
    context.evaluated->push_back(std::move(values));
  }
}

}  // namespace sluice::exec
