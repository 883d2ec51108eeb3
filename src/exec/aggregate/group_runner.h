#pragma once

#include <atomic>

#include "exec/aggregate/group_query.h"
#include "exec/dispatch/dispatcher.h"
#include "physical/merge/sharded_merger.h"

namespace sluice::exec {

// Runs the passes of a grouping and gathers what they find. Where one pass finds it all, each
// thread takes its share of the groups straight to their final values. Otherwise they are merged.
class GroupRunner {
 public:
  enum class Goal : u8 { Rows, PartialGroups };

  // The query must outlive it.
  GroupRunner(const GroupQuery& query, Goal goal, Dispatcher& dispatcher, Workers& workers);

  // Of the groups that one pass has found.
  [[nodiscard]] size_t most_merged() const { return merger_.most_added(); }
  // The same, also if they needed no merging.
  [[nodiscard]] size_t most_found() const { return std::max(most_merged(), found_at_once_.load()); }

  // Whether these passes over the only segment would be quicker if its live rows' keys and
  // arguments were first made into columns.
  [[nodiscard]] bool wants_plain_columns(std::span<const physical::Pass> passes) const;
  // Returns the first row that failed.
  Task<std::optional<u32>> add(std::span<physical::Pass> passes, bool is_only_segment);

  // The keys and aggregates of the groups that HAVING keeps, in at least one piece. Under a LIMIT,
  // some that cannot be wanted are left out.
  Task<std::vector<Batch>> take_rows();
  [[nodiscard]] physical::Merger take_partial_groups();

 private:
  // The fraction, if it is a pass by value for a quantile.
  [[nodiscard]] std::optional<double> quantile_of(const physical::Pass& pass) const;
  Task<std::optional<u32>> finish_at_once(physical::Pass& pass);
  Task<std::optional<u32>> collect(const physical::GroupProgram& program, size_t pass,
                                   std::vector<physical::Groups>& slices);
  Task<std::optional<u32>> find_groups(const physical::Pass& pass, size_t index,
                                       bool is_only_segment, std::vector<physical::Groups>& slices);

  const GroupQuery& query_;
  Dispatcher& dispatcher_;
  Workers& workers_;
  const physical::Grouping& grouping_;
  physical::ShardedMerger merger_;
  std::vector<Batch> finished_;
  std::atomic<size_t> found_at_once_ = 0;
};

}  // namespace sluice::exec
