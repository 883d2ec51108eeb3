// What lookups keep between queries, for as long as the columns that it follows from last.
#pragma once

#include <list>

#include "function/expr.h"
#include "storage/table.h"

namespace sluice::exec::join {

// A build side by the codes of one key of the probe side.
struct Layout {
  Buffer<u32> rows;  // For each code. Empty if one has several, so that the join is no lookup.
  ColumnPtr matched;
  bool is_complete = false;  // Whether every code has a match. Set along with `matched`.
  std::vector<std::pair<std::weak_ptr<const Column>, ColumnPtr>> columns;

  // With an entry for each code.
  Task<ColumnPtr> of(ColumnPtr column, Workers& workers);
};

class Layouts {
 public:
  using Held = std::weak_ptr<const Column>;

  // What a layout follows from. Inputs are numbered by their place in `columns`.
  struct Origin {
    std::vector<Held> columns;
    std::vector<ExprPtr> conditions;
    size_t probe_columns = 0;  // The first so many.

    bool operator==(const Origin& other) const;
  };

  // Null if there is none.
  [[nodiscard]] std::shared_ptr<Layout> find(const Origin& origin);
  void add(Origin origin, std::shared_ptr<Layout> layout);

  // A table's segments as one. Its columns are the same ones for as long as the pieces last, so
  // that their layouts are found again. Nothing if all such copies would pass an eighth of the
  // memory limit.
  [[nodiscard]] std::optional<Segment> as_one(std::span<const Segment> pieces,
                                              std::span<const size_t> columns, Workers& workers);
  void forget_unreachable();

 private:
  struct WholeColumn {
    std::vector<Held> pieces;
    ColumnPtr column;
    u64 bytes;
  };

  [[nodiscard]] ColumnPtr known_whole(const std::vector<ColumnPtr>& pieces);

  std::list<std::pair<Origin, std::shared_ptr<Layout>>> layouts_;  // Most recently used first.
  std::vector<WholeColumn> wholes_;
};

}  // namespace sluice::exec::join
