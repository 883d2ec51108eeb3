#include "optimizer/statistics.h"

#include <numeric>

#include "function/evaluate.h"
#include "function/ranges.h"
#include "function/rewrite.h"
#include "io/io.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "types/ordinal.h"

namespace sluice::optimizer {
namespace {

constexpr u32 kSampleRows = 1024;

// One at random from each of so many stretches, as a fixed step could follow a period of the data.
Buffer<u32> sample_of(u32 rows) {
  Buffer<u32> sample(std::min(rows, kSampleRows));
  for (u64 at = 0; at < sample.size(); ++at) {
    const u64 first = at * rows / sample.size();
    const u64 end = (at + 1) * rows / sample.size();
    sample[at] = static_cast<u32>(first + (mix_hash(0, at) % (end - first)));
  }
  return sample;
}

// How many integers lie between the least and the greatest value, if the files say.
std::optional<double> span_in_files(const io::FileTable& files, size_t column) {
  const Storage storage = files.schema()[column].type.storage();
  if (storage != Storage::Narrow || files.parts().empty()) return std::nullopt;
  Interval all{kMaxI128, kMinI128};
  for (size_t part = 0; part < files.parts().size(); ++part) {
    const io::Bounds bounds = files.bounds(part, column);
    if (!bounds.ends) return std::nullopt;
    all = hull(all, {bounds.ends->integer(0), bounds.ends->integer(1)});
  }
  return static_cast<double>(all.high - all.low + 1);
}

double rows_of_table(Table& table, Workers& workers) {
  const auto* const files = dynamic_cast<const io::FileTable*>(&table);
  if (files == nullptr || files->parts().empty())
    return static_cast<double>(rows_in(table.scan({}, workers)));
  double rows = 0;
  for (const io::Part& part : files->parts()) rows += part.rows;
  return rows;
}

}  // namespace

void Statistics::note_scans() {
  logical::for_nodes(plan_, [this](logical::Node& node) {
    if (const auto* const scan = node.as<logical::Scan>();
        scan != nullptr && !scan->columns.empty())
      sources_.try_emplace(scan->first, Source{scan->first, scan->table});
  });
}

Statistics::Source* Statistics::source_of(logical::ColumnId id) {
  auto after = sources_.upper_bound(id);
  if (after == sources_.begin()) return nullptr;
  Source& source = (--after)->second;
  return source.column_of(id) < source.table->schema().size() ? &source : nullptr;
}

std::span<const Segment> Statistics::segments_of(Source& source) {
  if (dynamic_cast<io::FileTable*>(source.table.get()) != nullptr) return {};
  if (!source.segments) source.segments = source.table->scan({}, workers_);
  return *source.segments;
}

double Statistics::rows_of(const logical::Scan& scan) {
  return rows_of_table(*scan.table, workers_);
}

std::optional<ColumnStatistics> Statistics::of_column(logical::ColumnId id) {
  Source* const source = source_of(id);
  if (source == nullptr) return std::nullopt;
  const size_t place = source->column_of(id);
  if (const auto* const files = dynamic_cast<const io::FileTable*>(source->table.get())) {
    const double rows = std::max(1.0, rows_of_table(*source->table, workers_));
    return ColumnStatistics{std::min(rows, span_in_files(*files, place).value_or(rows)), rows};
  }
  ColumnStatistics result{.distinct = 0, .rows = 0};
  double fullest = 0;
  for (const Segment& segment : segments_of(*source)) {
    const ColumnPtr& column = segment.columns[place];
    if (!column) return std::nullopt;
    const auto distinct = static_cast<double>(column->distribution(workers_).distinct);
    result.rows += segment.rows;
    result.codes = std::max(result.codes, static_cast<double>(column->encoding().last_code()) + 1);
    // Values that are mostly unique are taken to differ between segments, and others to repeat.
    result.distinct += 2 * distinct > segment.rows ? distinct : 0;
    fullest = std::max(fullest, distinct);
  }
  result.distinct = std::max({result.distinct, fullest, 1.0});
  return result;
}

std::optional<ColumnStatistics> Statistics::of_columns(std::span<const ExprPtr> exprs) {
  ColumnStatistics all;
  for (const ExprPtr& expr : exprs) {
    const auto own = expr->op == Op::Input ? of_column(expr->index) : std::nullopt;
    if (!own) return std::nullopt;
    all = {all.distinct * own->distinct, std::max(all.rows, own->rows)};
  }
  return all;
}

std::optional<double> Statistics::sampled_share(std::span<const ExprPtr> conditions) {
  const ExprPtr all = conjunction_of({conditions.begin(), conditions.end()});
  std::vector<size_t> ids;
  collect_inputs(all, ids);
  Source* const source = ids.empty() ? nullptr : source_of(ids.front());
  if (source == nullptr || source != source_of(ids.back()) || segments_of(*source).empty())
    return std::nullopt;
  const Segment& segment = *std::ranges::max_element(segments_of(*source), {}, &Segment::rows);
  const Buffer<u32> sample = sample_of(segment.rows);
  std::map<size_t, Vector> values;
  for (const size_t id : ids) {
    if (!segment.columns[source->column_of(id)]) return std::nullopt;
    values.emplace(id, segment.decode(source->column_of(id), sample));
  }
  const Vector truths =
      evaluate(*all, sample.size(), [&](size_t id) -> const Vector& { return values.at(id); });
  double passing = 0;
  for (size_t row = 0; row < sample.size(); ++row)
    passing += truths.valid(row) && truths.integer(row) != 0 ? 1 : 0;
  return std::max(passing, 0.5) / static_cast<double>(sample.size());
}

ValueBounds Statistics::bounds_of_input(const Expr& input) {
  Source* const source = source_of(input.index);
  if (source == nullptr || segments_of(*source).empty()) return bounds_of_type(input.type);
  ValueBounds all{.range = {kMaxI128, kMinI128}, .nullable = true};
  for (const Segment& segment : segments_of(*source)) {
    const ColumnPtr& column = segment.columns[source->column_of(input.index)];
    if (!column) return bounds_of_type(input.type);
    const ValueBounds own = bounds_of(*column);
    all.range = hull(all.range, own.range);
    all.exponents.include(own.exponents);
  }
  return all;
}

ValueBounds Statistics::bounds_of_expr(const Expr& expr) {
  if (expr.op == Op::Input) return bounds_of_input(expr);
  std::vector<ValueBounds> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(bounds_of_expr(*arg));
  return derive(expr, args);
}

bool Statistics::may_fail(const ExprPtr& expr) { return bounds_of_expr(*expr).can_fail; }

}  // namespace sluice::optimizer
