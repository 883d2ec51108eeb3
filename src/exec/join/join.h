// A join scans its largest inner source, and brings the others to that one's rows in turn:
//
//   join        chooses the order, and finds each step's condition
//   lookups     a unique key: the other side is laid out by the key's codes, and no row is copied
//   pairs       anything else: a hash join on the CPU
//
// What is left is a query over one table, which every back end runs as it would any other.
#pragma once

#include "exec/join/lookups.h"
#include "sql/query.h"

namespace sluice::exec::join {

struct Source {
  std::vector<Segment> segments;  // With a column for each of its outputs.
  const Table* table = nullptr;   // If those columns are a table's own.
  bool kept = false;              // As in `route::Situation`.
};

class JoinedTable final : public Table {
 public:
  Schema columns;
  std::vector<Segment> segments;
  // These are the scanned source's, unless rows have been copied.
  const Table* origin = nullptr;
  bool kept = false;
  size_t lookups = 0;
  size_t pairings = 0;

  [[nodiscard]] const Schema& schema() const override { return columns; }
  std::vector<Segment> scan(std::span<const size_t> /*columns*/, Workers& /*workers*/) override {
    return segments;
  }
  // For EXPLAIN.
  [[nodiscard]] std::vector<std::string> reasons() const;
};

// The query over a `JoinedTable` of its sources' rows.
Task<sql::Query> resolve(sql::Query query, std::vector<Source> sources, Lookups& lookups,
                         Workers& workers);

}  // namespace sluice::exec::join
