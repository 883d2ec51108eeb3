// A query over a table whose partitions are in other processes, as steps that a scheduler can run:
//
//   scan        each partition         ->  partial groups, or the rows that may be wanted
//   merge       some partial groups    ->  partial groups
//   conclude    all of certain groups  ->  their rows that may be wanted
//   finish      all such rows          ->  the result, after the last sort and any outer queries
//
// Every step binds the same text afresh, so only tables of values travel.
#pragma once

#include "engine/engine.h"
#include "physical/merge/wire.h"

namespace sluice::engine {

class SplitQuery {
 public:
  // Where the catalogue's tables have rows, they are the partition that `scan` reads.
  SplitQuery(const Statements& request, const Catalog& catalog);

  // The table that it reads. Empty if it reads none, and `run_whole` then serves.
  [[nodiscard]] const std::string& table() const { return table_; }
  [[nodiscard]] bool is_explain() const { return is_explain_; }
  // Whether more than a sort and a limit follow the steps that read the table.
  [[nodiscard]] bool has_outer_query() const { return has_outer_query_; }
  [[nodiscard]] bool is_grouped() const { return is_grouped_; }
  // If it wants only so many of the table's first live rows.
  [[nodiscard]] std::optional<u64> first_rows_wanted() const { return first_rows_wanted_; }

  [[nodiscard]] Result run_whole(Session& session) const;
  // `rows_before` are those that earlier partitions have given towards a LIMIT without an order.
  [[nodiscard]] Result scan(u64 rows_before, Session& session) const;
  [[nodiscard]] Result merge(std::span<const physical::Wire> partials, bool settles_distinct) const;
  [[nodiscard]] Result conclude(std::span<const physical::Wire> partials, Workers& workers) const;
  [[nodiscard]] Result finish(std::span<const physical::Wire> parts, Session& session) const;

 private:
  [[nodiscard]] sql::Statement bind() const;
  [[nodiscard]] logical::Plan plan() const;

  sql::Script script_;
  Catalog catalog_;
  std::string table_;
  bool is_explain_ = false;
  bool has_outer_query_ = false;
  bool is_grouped_ = false;
  std::optional<u64> first_rows_wanted_;
};

// Reads the stream to its end.
[[nodiscard]] physical::Wire read_wire(ArrowArrayStream* stream, Workers& workers);
[[nodiscard]] Result result_of(physical::Wire wire,
                               exec::Report report = exec::Report::without_scan());

}  // namespace sluice::engine
