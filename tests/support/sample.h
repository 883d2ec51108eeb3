#pragma once

#include "physical/grouping.h"
#include "physical/one_scan.h"
#include "physical/selection.h"
#include "sql/script.h"
#include "support/vectors.h"

namespace sluice {

// A table `t` of one segment, and what the binder and the planner make of SQL over it.
struct Sample {
  explicit Sample(const std::vector<std::pair<std::string, Vector>>& columns) {
    Schema schema;
    for (const auto& [name, values] : columns) {
      schema.push_back({name, values.type()});
      batch.rows = values.size();
      batch.columns.push_back(values);
    }
    segment = encode_segment(batch, workers);
    catalog.put("t", make_table(schema, {segment}));
  }

  [[nodiscard]] logical::Plan plan(const std::string& text) const {
    return std::get<sql::Select>(sql::Script(text, {}).bind(0, {catalog, {}})).query;
  }

  [[nodiscard]] physical::OneScan query(const std::string& text) const {
    return physical::one_scan_of(plan(text));
  }

  [[nodiscard]] ExprPtr expr(const std::string& text) const {
    return plan("select " + text + " from t").outputs.front().expr;
  }

  [[nodiscard]] physical::GroupProgram grouping(const std::string& text) const {
    return physical::plan_grouping(query(text).grouping, segment).value().front().program;
  }

  [[nodiscard]] physical::SelectProgram selection(const std::string& text) const {
    const physical::OneScan bound = query(text);
    return physical::plan_selection(bound.grouping.filter, bound.order, bound.limit, segment);
  }

  Workers workers{1};
  Batch batch;
  Segment segment;
  Catalog catalog;
};

}  // namespace sluice
