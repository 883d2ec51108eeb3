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
  [[nodiscard]] bool is_explain() const { return std::holds_alternative<sql::Explain>(statement_); }
  [[nodiscard]] bool has_outer_query() const { return levels_.size() > 1; }
  // The query that reads the table.
  [[nodiscard]] const sql::Query& inner() const { return levels_.back(); }

  [[nodiscard]] Result run_whole(Connection::State& connection) const;
  // `rows_before` are those that earlier partitions have given towards a LIMIT without an order.
  [[nodiscard]] Result scan(u64 rows_before, Connection::State& connection) const;
  [[nodiscard]] Result merge(std::span<const physical::Wire> partials, bool settles_distinct) const;
  [[nodiscard]] Result conclude(std::span<const physical::Wire> partials, Workers& workers) const;
  [[nodiscard]] Result finish(std::span<const physical::Wire> parts,
                              Connection::State& connection) const;

 private:
  sql::Statement statement_;
  std::string table_;
  std::vector<sql::Query> levels_;  // The outermost first.
};

// Reads the stream to its end.
[[nodiscard]] physical::Wire read_wire(ArrowArrayStream* stream, Workers& workers);
[[nodiscard]] Result result_of(physical::Wire wire,
                               exec::Report report = exec::Report::without_scan());

}  // namespace sluice::engine
