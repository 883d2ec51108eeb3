// What is known of the tables that a plan scans. Of files, at most one small part is read.
#pragma once

#include <map>

#include "function/bounds.h"
#include "io/io.h"
#include "logical/plan.h"

namespace sluice::optimizer {

// Before any filter.
struct ColumnStatistics {
  double distinct = 1;
  double rows = 1;   // Of its table, or of the groups that it came from.
  double codes = 0;  // How many a stored column's encoding has. 0 for any other column.
};

class Statistics {
 public:
  Statistics(logical::Plan& plan, Workers& workers) : plan_(plan), workers_(workers) {}

  // Before a rule runs, since the last may have copied some and this one takes the plan apart.
  void note_scans();

  [[nodiscard]] double rows_of(const logical::Scan& scan);
  // Nothing unless it is a scan's.
  [[nodiscard]] std::optional<ColumnStatistics> of_column(logical::ColumnId id);
  // The most combinations that these can have, and the most rows of their tables. Nothing unless
  // each is a scan's column.
  [[nodiscard]] std::optional<ColumnStatistics> of_columns(std::span<const ExprPtr> exprs);
  // The share of a sample that meets all the conditions, or less than one row's if none does.
  // Nothing unless they read only columns of one table that is cheap to sample.
  [[nodiscard]] std::optional<double> sampled_share(std::span<const ExprPtr> conditions);
  // For any values that its columns may have.
  [[nodiscard]] bool may_fail(const ExprPtr& expr);

 private:
  struct Source {
    logical::ColumnId first = 0;
    TablePtr table;
    std::optional<std::vector<Segment>> segments;      // None for files.
    std::map<size_t, std::optional<Interval>> ranges;  // Of files' columns.

    [[nodiscard]] size_t column_of(logical::ColumnId id) const { return id - first; }
  };

  [[nodiscard]] Source* source_of(logical::ColumnId id);
  [[nodiscard]] std::span<const Segment> segments_of(Source& source);
  [[nodiscard]] static std::optional<Interval> range_in_files(Source& source, size_t column);
  [[nodiscard]] std::optional<double> share_in_files(const io::FileTable& files,
                                                     const ExprPtr& condition);
  [[nodiscard]] ValueBounds bounds_of_input(const Expr& input);
  [[nodiscard]] ValueBounds bounds_of_expr(const Expr& expr);

  logical::Plan& plan_;
  Workers& workers_;
  std::map<logical::ColumnId, Source> sources_;  // By their first id.
};

}  // namespace sluice::optimizer
