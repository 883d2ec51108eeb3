#include "engine/summary.h"

#include <fmt/format.h>

#include "exec/listing.h"
#include "optimizer/optimizer.h"
#include "sql/binder/origins.h"
#include "sql/script.h"
#include "types/value_text.h"

namespace sluice::engine {
namespace {

Schema summary_schema() {
  return {{"column_name", TypeId::Text},
          {"column_type", TypeId::Text},
          {"min", TypeId::Text},
          {"max", TypeId::Text},
          {"approx_unique", TypeId::BigInt},
          {"avg", TypeId::Text},
          {"std", TypeId::Text},
          {"q25", TypeId::Text},
          {"q50", TypeId::Text},
          {"q75", TypeId::Text},
          {"count", TypeId::BigInt},
          {"null_percentage", Type::decimal(9, 2)}};
}

std::string_view average_of(Type type) {
  return type.is_numeric() || type.is_temporal() ? "avg(c)::varchar" : "null::varchar";
}

// One column's NaN should not cost the whole summary.
std::string_view deviation_of(Type type) {
  if (type.is_real())
    return "if(isfinite(min(c)) and isfinite(max(c)), stddev(c) filter (isfinite(c)), null)";
  return type.is_numeric() ? "stddev(c)" : "null";
}

// In the column's own type. As a DOUBLE, a large integer may have been rounded out of that.
std::string quartile_of(Type type, std::string_view fraction) {
  if (!type.is_numeric() && !type.is_temporal()) return "null";
  const std::string value = fmt::format("quantile_cont(c, {})", fraction);
  if (!type.is_integer()) return fmt::format("{}::{}", value, type.name());
  return fmt::format(
      "case when {0} <= min(c) then min(c) when {0} >= max(c) then max(c) else {0}::{1} end", value,
      type.name());
}

// Its columns are the summary's from `min` on, and then the count of values.
logical::Plan statistics_of(std::span<const Segment> segments, size_t column, Type type,
                            std::string_view time_zone) {
  std::vector<Segment> narrow;
  for (const Segment& segment : segments)
    narrow.push_back({segment.rows, {segment.columns[column]}});
  Catalog catalog;
  catalog.put("t", make_table({{"c", type}}, std::move(narrow)));
  const sql::Script script(
      fmt::format("select min(c)::varchar, max(c)::varchar, count(distinct c), {}, ({})::varchar, "
                  "({})::varchar, ({})::varchar, ({})::varchar, count(*), "
                  "((1 - count(c) / nullif(count(*), 0)) * 100)::decimal(9, 2) from t",
                  average_of(type), deviation_of(type), quartile_of(type, "0.25"),
                  quartile_of(type, "0.5"), quartile_of(type, "0.75")),
      {});
  return std::get<sql::Select>(script.bind(0, {.catalog = catalog, .time_zone = time_zone})).query;
}

}  // namespace

Task<io::Rows> summarize(logical::Plan& query, exec::Execution& execution, std::string time_zone) {
  const std::vector<Segment> segments = co_await exec::plan_to_segments(query, execution);
  exec::Listing listing(summary_schema());
  for (size_t column = 0; column < query.outputs.size(); ++column) {
    const Type type = query.outputs[column].expr->type;
    logical::Plan statistics = statistics_of(segments, column, type, time_zone);
    optimizer::optimize(statistics, execution.workers);
    exec::Execution own(statistics, execution.dispatcher, execution.tables, execution.workers);
    io::Rows found = co_await exec::plan_to_rows(statistics, own);
    std::vector<Vector>& cells = found.batches.front().columns;
    if (sql::is_doubtful(query.outputs[column].origin))
      cells[0] = cells[1] = Vector::nulls(TypeId::Text, 1);
    listing.text(query.outputs[column].name).text(type.name());
    for (const Vector& cell : cells) listing.add(cell);
  }
  co_return std::move(listing).finish();
}

}  // namespace sluice::engine
