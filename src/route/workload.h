#pragma once

#include "physical/program.h"

namespace sluice::route {

// What a program's time depends on, on any processor.
struct Workload {
  enum class Kind : u8 { Reduce, Group, Select, TopK, Search };

  // What each row of one kind costs.
  struct RowWork {
    double bytes = 0;
    double lookups = 0;  // Each step of a search counts as one.
    double operators = 0;
  };

  Kind kind = Kind::Reduce;
  physical::Estimate estimate;
  double rows = 0;       // Of the row groups that are not skipped.
  double live_rows = 0;  // Of those.
  double pair_sets = 0;  // That each live row is looked up in.
  double rows_out = 1;   // Groups, or rows selected.
  bool filtered = false;
  RowWork filter;            // For every row.
  RowWork payload;           // For every live row.
  double table_entries = 0;  // Of lookups, which each run copies.
  double keys = 0;           // Of a grouping or a sort.
  double words = 0;          // Of a group's totals.
  // Equal for programs that should take about as long, such as those of a moving slider.
  u64 shape = 0;

  [[nodiscard]] double bytes() const { return filter.bytes + payload.bytes; }
  [[nodiscard]] double contention_density() const { return estimate.density / estimate.groups; }
};

[[nodiscard]] Workload workload_of(const physical::GroupProgram& program,
                                   const physical::Estimate& estimate);
[[nodiscard]] Workload workload_of(const physical::SelectProgram& program,
                                   const physical::Estimate& estimate);

}  // namespace sluice::route
