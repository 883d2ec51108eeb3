// The tasks that a scheduler can make of a plan of `split_plan.h`. Each runs one operator, with
// supplied rows in the place of some below it:
//
//   rows        ->  its rows, whole or divided for a shuffle
//   groups      ->  partial groups
//   merge       some partial groups    ->  partial groups
//   conclude    all of certain groups  ->  their rows
//   finish      ->  the result
#pragma once

#include "engine/engine.h"
#include "engine/split_plan.h"
#include "physical/merge/wire.h"

namespace sluice::engine {

struct Fragment {
  size_t node = 0;
  // A limit above it, perhaps with a sort between. Only the rows that it may want are made.
  std::optional<size_t> limit;
  size_t subqueries = 0;  // How many of them have run. Their rows are among the supplies.
  std::vector<Supply> supplies;
};

// Divides an input's rows by the keys of its reader.
struct Shuffle {
  size_t reader = 0;
  size_t side = 0;
  u32 buckets = 1;
};

class SplitQuery {
 public:
  struct Rows {
    std::vector<TablePtr> pieces;
    exec::Report report;
  };

  SplitQuery(const Statements& request, const Catalog& catalog);

  // Empty for a statement that has no plan, and `run_whole` then serves.
  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }
  // The last step of each. Nothing for one that is not run.
  [[nodiscard]] const std::vector<std::optional<size_t>>& subqueries() const { return subqueries_; }
  [[nodiscard]] bool is_explain() const { return is_explain_; }

  [[nodiscard]] Result run_whole(Session& session) const;
  // `rows_before` are those that earlier partitions have given towards a limit without an order.
  [[nodiscard]] Rows rows(const Fragment& fragment, u64 rows_before, std::optional<Shuffle> shuffle,
                          Session& session) const;
  [[nodiscard]] Result groups(const Fragment& fragment, Session& session) const;
  [[nodiscard]] Result merge(size_t node, std::span<const physical::Wire> partials,
                             bool settles_distinct) const;
  [[nodiscard]] TablePtr conclude(const Fragment& fragment,
                                  std::span<const physical::Wire> partials, Session& session) const;
  // Or it explains, if the statement does.
  [[nodiscard]] Result finish(std::span<const Supply> supplies, Session& session) const;

 private:
  [[nodiscard]] sql::Statement bind() const;
  [[nodiscard]] logical::Plan plan() const;

  sql::Script script_;
  Catalog catalog_;
  std::vector<Step> steps_;
  std::vector<std::optional<size_t>> subqueries_;
  bool is_explain_ = false;
};

// Reads the stream to its end.
[[nodiscard]] physical::Wire read_wire(ArrowArrayStream* stream, Workers& workers);
[[nodiscard]] Result result_of(physical::Wire wire,
                               exec::Report report = exec::Report::without_scan());

}  // namespace sluice::engine
