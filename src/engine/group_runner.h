#pragma once

#include "engine/dispatcher.h"
#include "plan/sharded_merger.h"

namespace sluice::engine {

// Runs the passes of a grouping and gathers what they find. Where one pass finds it all, each
// thread takes its share of the groups straight to their final values. Otherwise they are merged.
class GroupRunner {
 public:
  enum class Goal : u8 { Rows, PartialGroups };

  // The query must outlive it.
  GroupRunner(const sql::Query& query, Goal goal, Dispatcher& dispatcher, Workers& workers);

  [[nodiscard]] const plan::Grouping& grouping() const { return grouping_; }
  [[nodiscard]] Goal goal() const { return goal_; }
  // Of the groups that one pass has found.
  [[nodiscard]] size_t most_merged() const { return merger_.most_added(); }

  // Returns the first row that failed.
  Task<std::optional<u32>> add(std::span<plan::Pass> passes, bool is_only_segment);

  // The keys and aggregates of the groups that HAVING keeps, in at least one piece. Under a LIMIT,
  // some that cannot be wanted are left out.
  Task<std::vector<Batch>> take_rows();
  [[nodiscard]] plan::Merger take_partial_groups();

 private:
  Task<std::optional<u32>> finish_at_once(plan::Pass& pass);
  Task<std::optional<u32>> collect(const plan::GroupProgram& program, size_t pass,
                                   std::vector<plan::Groups>& slices);
  Task<std::optional<u32>> find_groups(const plan::Pass& pass, size_t index, bool is_only_segment,
                                       std::vector<plan::Groups>& slices);

  const sql::Query& query_;
  Goal goal_;
  Dispatcher& dispatcher_;
  Workers& workers_;
  const plan::Grouping grouping_;
  plan::ShardedMerger merger_;
  std::vector<Batch> finished_;
};

}  // namespace sluice::engine
