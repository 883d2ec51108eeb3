#include "optimizer/statistics.h"

#include <numeric>

#include "function/evaluate.h"
#include "function/ranges.h"
#include "function/rewrite.h"
#include "logical/columns.h"
#include "logical/walk.h"
#include "optimizer/part_filter.h"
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

// The condition reads columns by their places.
u32 count_passing(const ExprPtr& condition, const Segment& segment,
                  std::span<const size_t> columns) {
  const Buffer<u32> sample = sample_of(segment.rows);
  std::map<size_t, Vector> values;
  for (const size_t column : columns) values.emplace(column, segment.decode(column, sample));
  const Vector truths = evaluate(*condition, sample.size(),
                                 [&](size_t column) -> const Vector& { return values.at(column); });
  u32 passing = 0;
  for (size_t row = 0; row < sample.size(); ++row)
    passing += truths.valid(row) && truths.integer(row) != 0 ? 1 : 0;
  return passing;
}

// From the least to the greatest value, if the files say.
std::optional<Interval> hull_of_parts(const io::FileTable& files, size_t column) {
  const Storage storage = files.schema()[column].type.storage();
  if (storage != Storage::Narrow || files.parts().empty()) return std::nullopt;
  Interval all{kMaxI128, kMinI128};
  for (size_t part = 0; part < files.parts().size(); ++part) {
    const io::Bounds bounds = files.bounds(part, column);
    if (!bounds.ends) return std::nullopt;
    all = hull(all, {bounds.ends->integer(0), bounds.ends->integer(1)});
  }
  return all;
}

double rows_of_table(Table& table, Workers& workers) {
  const auto* const files = dynamic_cast<const io::FileTable*>(&table);
  if (files == nullptr || files->parts().empty())
    return static_cast<double>(rows_in(table.scan({}, workers)));
  return static_cast<double>(files->rows_in_parts());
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

std::optional<Interval> Statistics::range_in_files(Source& source, size_t column) {
  const auto* const files = dynamic_cast<const io::FileTable*>(source.table.get());
  if (files == nullptr) return std::nullopt;
  if (!source.ranges.contains(column)) source.ranges[column] = hull_of_parts(*files, column);
  return source.ranges[column];
}

double Statistics::rows_of(const logical::Scan& scan) {
  return rows_of_table(*scan.table, workers_);
}

std::optional<ColumnStatistics> Statistics::of_column(logical::ColumnId id) {
  Source* const source = source_of(id);
  if (source == nullptr) return std::nullopt;
  const size_t place = source->column_of(id);
  if (dynamic_cast<const io::FileTable*>(source->table.get()) != nullptr) {
    const double rows = std::max(1.0, rows_of_table(*source->table, workers_));
    const std::optional<Interval> range = range_in_files(*source, place);
    const double span = range ? static_cast<double>(range->high - range->low + 1) : rows;
    return ColumnStatistics{std::min(rows, span), rows};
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

// The parts that their bounds leave, times the share of a sample of one. Without bounds, a part
// could be any stretch of ordered values, and tell nothing of the rest.
std::optional<double> Statistics::share_in_files(const io::FileTable& files,
                                                 const ExprPtr& condition) {
  // Of the plan's largest table, so that reading it adds little.
  constexpr double kLargestPartShare = 1.0 / 32;
  if (files.parts().empty()) return std::nullopt;
  const std::vector<size_t> parts = parts_to_read(files, condition);
  const auto all_rows = static_cast<double>(files.rows_in_parts());
  if (parts.empty()) return 1 / all_rows;
  const size_t middle = parts[parts.size() / 2];
  std::vector<size_t> columns;
  collect_inputs(condition, columns);
  double most_rows = 0;
  for (const auto& [first, source] : sources_) {
    if (const auto* const other = dynamic_cast<const io::FileTable*>(source.table.get()))
      most_rows = std::max(most_rows, static_cast<double>(other->rows_in_parts()));
  }
  const auto has_bounds = [&](size_t column) {
    return files.bounds(middle, column).ends.has_value();
  };
  const u32 rows = files.parts()[middle].rows;
  if (files.is_remote() || rows > kLargestPartShare * most_rows ||
      !std::ranges::all_of(columns, has_bounds))
    return std::nullopt;
  const u32 passing = count_passing(condition, files.read_part(middle, columns, workers_), columns);
  if (passing == 0) return std::nullopt;
  double left = 0;
  for (const size_t part : parts) left += files.parts()[part].rows;
  return left / all_rows * passing / std::min(rows, kSampleRows);
}

std::optional<double> Statistics::sampled_share(std::span<const ExprPtr> conditions) {
  const ExprPtr all = conjunction_of({conditions.begin(), conditions.end()});
  std::vector<size_t> columns;
  collect_inputs(all, columns);
  Source* const source = columns.empty() ? nullptr : source_of(columns.front());
  if (source == nullptr || source != source_of(columns.back())) return std::nullopt;
  for (size_t& column : columns) column = source->column_of(column);
  const ExprPtr over_table = replace_inputs(all, [&](const Expr& input) {
    return make_input(source->column_of(input.index), input.type);
  });
  auto* const files = dynamic_cast<io::FileTable*>(source->table.get());
  if (files != nullptr && !files->keeps(columns)) return share_in_files(*files, over_table);
  const std::vector<Segment> kept =
      files != nullptr ? files->scan(columns, workers_) : std::vector<Segment>();
  const std::span<const Segment> segments = files != nullptr ? kept : segments_of(*source);
  if (segments.empty()) return std::nullopt;
  const Segment& segment = *std::ranges::max_element(segments, {}, &Segment::rows);
  if (std::ranges::any_of(columns, [&](size_t column) { return !segment.columns[column]; }))
    return std::nullopt;
  return std::max<double>(count_passing(over_table, segment, columns), 0.5) /
         std::min(segment.rows, kSampleRows);
}

ValueBounds Statistics::bounds_of_input(const Expr& input) {
  Source* const source = source_of(input.index);
  if (source == nullptr) return bounds_of_type(input.type);
  if (const auto range = range_in_files(*source, source->column_of(input.index)))
    return {.range = *range, .nullable = true};
  if (segments_of(*source).empty()) return bounds_of_type(input.type);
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
