// Where the scanned keys follow from one column with few enough codes, and each matches one row at
// most, a join reads no row. The other side's columns are laid out by that column's codes, and the
// planner turns them into lookups. That layout is kept for as long as both sides' columns last.
#pragma once

#include <list>
#include <memory>

#include "exec/join/condition.h"

namespace sluice::exec::join {

class Lookups {
 public:
  // The segment with the other side's columns, and for an inner join a BOOLEAN column at
  // `matched` that says which rows have a match. Nothing if this join is no lookup.
  [[nodiscard]] std::optional<Segment> join(Segment scanned, const OtherSide& other,
                                            const Condition& condition, size_t matched,
                                            Workers& workers);
  // The other side's pieces as one segment. Its columns are the same ones for as long as the pieces
  // last, so that their layouts are found again. Nothing if they are too many rows to keep twice.
  [[nodiscard]] std::optional<Segment> as_one(std::span<const Segment> pieces, Workers& workers);
  void forget_unreachable();

 private:
  using Held = std::weak_ptr<const Column>;
  // What a layout follows from. Inputs are numbered by their place in `columns`.
  struct Origin {
    bool is_left = false;
    std::vector<Held> columns;
    std::vector<ExprPtr> exprs;

    bool operator==(const Origin& other) const;
  };
  struct Layout {
    Origin origin;
    Buffer<u32> rows;  // The other side's, for each code. Empty if this join is no lookup.
    ColumnPtr matched;
    std::vector<std::pair<Held, ColumnPtr>> columns;

    [[nodiscard]] ColumnPtr of(const ColumnPtr& column, Workers& workers);
  };
  struct WholeColumn {
    std::vector<Held> pieces;
    ColumnPtr column;
  };

  [[nodiscard]] ColumnPtr whole_of(const std::vector<ColumnPtr>& pieces, Workers& workers);
  [[nodiscard]] static Origin origin_of(const Segment& scanned, const OtherSide& other,
                                        const Condition& condition);

  std::list<Layout> layouts_;  // Most recently used first.
  std::vector<WholeColumn> wholes_;
};

}  // namespace sluice::exec::join
