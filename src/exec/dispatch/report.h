// Where a statement ran and why: what EXPLAIN prints.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "exec/dispatch/search_report.h"
#include "io/io.h"

namespace sluice::exec {

struct Report {
  std::vector<Stage> stages;
  std::vector<SearchReport> searches;
  struct Skipped {
    size_t scan;
    u64 rows;
  };
  std::vector<Skipped> skipped;  // By files' own statistics.
  size_t first_main_scan = 0;
  std::string plan;  // As a tree, for EXPLAIN.
  bool analyzed = false;
  double elapsed_ms = 0;

  u64 kernels_compiled = 0;

  [[nodiscard]] static Report without_scan() {
    return {.stages = {{.backend = "cpu", .strategy = "none"}}};
  }

  void add(Stage stage);
  void add(SearchReport search);
  // Once every stage is in: adds the skipped rows to the first stage of each pass of their scan.
  void count_skipped_rows();
  // The largest stage of the query itself, and not of a subquery that ran first. There must be one.
  [[nodiscard]] const Stage& main_stage() const;

  // One row, with the reasons as lines of one cell, and the candidates as lines of another.
  [[nodiscard]] io::Rows as_rows() const;
  [[nodiscard]] std::string json() const;
  // The main scan alone, as the `Route` of the npm package.
  [[nodiscard]] std::string route_json() const;
  void write_text(std::ostream& out) const;
};

}  // namespace sluice::exec
