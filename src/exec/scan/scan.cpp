#include "exec/scan/scan.h"

#include "base/error.h"
#include "exec/operators.h"
#include "exec/scan/key_tests.h"
#include "exec/scan/segment_source.h"
#include "exec/scan/text_predicates.h"
#include "exec/stream/series_parts.h"
#include "function/rewrite.h"
#include "logical/columns.h"
#include "optimizer/part_filter.h"

namespace sluice::exec {
namespace {

std::vector<size_t> places_in(const logical::Scan& scan, const ColumnSet& ids) {
  std::vector<size_t> places;
  for (const ColumnId id : ids) places.push_back(id - scan.first);
  return places;
}

SegmentSource::Request request_for(const logical::Scan& scan, std::span<const ExprPtr> conditions,
                                   const Call& call) {
  const Schema& schema = scan.table->fields().columns();
  const auto over_table = [&](const ExprPtr& expr) {
    return replace_inputs(
        expr, [&](const Expr& input) { return make_input(input.index - scan.first, input.type); });
  };
  std::vector<ExprPtr> known(conditions.begin(), conditions.end());
  const ExprPtr filter = over_table(conjunction_of(known));
  u64 most_keys = 0;
  for (const KeyTest& hint : call.demand.hints) {
    if (!logical::contains(call.node.needed, hint.column)) continue;
    if (!hint.index) most_keys = std::max<u64>(most_keys, hint.keys->rows());
    if (ExprPtr range = range_of_keys(hint, schema[hint.column - scan.first].type))
      known.push_back(std::move(range));
  }
  // An explanation describes one program, and a GPU wants few launches.
  const Dispatcher& dispatcher = call.execution.dispatcher;
  SegmentSource::Request request{
      .columns = scan.columns,
      .filter = over_table(conjunction_of(std::move(known))),
      .keys = filter ? std::vector<size_t>() : places_in(scan, call.demand.sure_keys),
      .at_once =
          (call.demand.at_once && !filter) || dispatcher.explains() || dispatcher.forces_gpu()};
  if (call.execution.spills()) {
    request.spills = true;
    request.at_once = false;
    request.keys.clear();
  }
  if (request.at_once) return request;
  std::vector<ExprPtr> readers;
  for (const ExprPtr& reader : call.demand.readers) {
    if (reader) readers.push_back(over_table(reader));
  }
  ColumnSet whole = call.demand.readers.empty() ? call.node.needed : ColumnSet();
  for (const KeyTest& hint : call.demand.hints) {
    if (logical::contains(call.node.needed, hint.column)) whole.push_back(hint.column);
  }
  for (const size_t place : places_in(scan, whole))
    readers.push_back(make_input(place, schema[place].type));
  request.predicates = text_predicates_for(filter, schema, std::move(readers));
  request.wanted = call.demand.rows;
  request.least_rows = 4 * most_keys;  // Each segment makes its own bitmap of them.
  return request;
}

// Merging many groups by value takes far longer than finding them.
bool is_wanted_whole(const logical::Scan& scan, std::span<const Segment> segments,
                     const Call& call) {
  constexpr double kManyGroups = 1 << 15;
  switch (call.demand.whole) {
    case Demand::Whole::No: return false;
    case Demand::Whole::IfRoom: return true;
    case Demand::Whole::IfIndexed: return rows_in(segments) <= logical::kMostLookupCodes;
    default: break;
  }
  double groups = 1;
  for (const size_t column : places_in(scan, call.demand.sure_keys))
    groups *= static_cast<double>(
        segments.front().columns[column]->distribution(call.workers()).distinct);
  return groups >= std::max(kManyGroups, static_cast<double>(rows_in(segments)) / 256);
}

// Loading columns whole pays once repeated scans would have read half as much. So a lookup of a few
// row groups, or a peek at the first rows, never waits for a whole file.
bool is_worth_keeping(io::FileTable& files, const logical::Scan& scan,
                      std::span<const ExprPtr> conditions, const Call& call) {
  constexpr double kEnough = 0.5;
  Tables& tables = call.execution.tables;
  if (call.execution.spills() || !tables.has_room_to_keep(files, scan.columns)) return false;
  double share = tables.reread_share(files, scan.columns);
  if (share >= kEnough || files.parts().empty() || files.keeps(scan.columns)) return true;
  const auto all_rows = static_cast<double>(files.rows_in_parts());
  u64 rows = 0;
  for (const size_t part :
       optimizer::parts_to_read(files, request_for(scan, conditions, call).filter))
    rows += files.parts()[part].rows;
  share += static_cast<double>(std::min(rows, call.demand.rows.value_or(rows))) / all_rows;
  return share >= kEnough;
}

SegmentSource open_segments(const logical::Scan& scan, std::span<const ExprPtr> conditions,
                            bool kept, const Call& call) {
  auto* const files = dynamic_cast<io::FileTable*>(scan.table.get());
  if (!kept && files != nullptr)
    return {*files, request_for(scan, conditions, call), call.workers()};
  std::vector<Segment> segments = scan.table->scan_with_fields(scan.columns, call.workers());
  if (segments.size() > 1 && !call.execution.spills() && is_wanted_whole(scan, segments, call)) {
    if (auto whole = call.execution.tables.layouts().as_one(segments, scan.columns, call.workers()))
      segments = {std::move(*whole)};
  }
  return SegmentSource(std::move(segments));
}

}  // namespace

void require_supported(const logical::Scan& scan) {
  for (const size_t column : scan.columns) {
    const Field& field = scan.table->fields().columns()[column];
    if (field.unsupported.empty()) continue;
    fail(field.origin ? ErrorKind::File : ErrorKind::Unsupported,
         "{}; queries that leave it out work", explain_unsupported(field));
  }
}

Task<bool> run_scan(Call call) {
  const auto* const filter = call.node.as<logical::Filter>();
  const logical::Node& node = filter != nullptr ? call.input() : call.node;
  logical::Scan scan = *node.as<logical::Scan>();
  if (call.execution.spills()) scan.table = in_parts_if_series(scan.table);
  const std::vector<ExprPtr> conditions =
      filter != nullptr ? filter->conditions : std::vector<ExprPtr>();
  Execution& execution = call.execution;
  require_supported(scan);
  auto* const files = dynamic_cast<io::FileTable*>(scan.table.get());
  // Files are loaded and kept only by their second scan, since many never have one.
  const bool is_repeated = execution.tables.note_scan(*scan.table) || execution.reads_twice(scan);
  const bool kept =
      is_repeated && (files == nullptr || is_worth_keeping(*files, scan, conditions, call));
  SegmentSource source = open_segments(scan, conditions, kept, call);
  execution.dispatcher.record_skipped(execution.number_of(&node), source.skipped_rows());
  while (std::optional<Segment> segment = co_await source.next()) {
    if (is_repeated && source.is_streamed()) {
      execution.tables.note_reread(*files, scan.columns,
                                   segment->rows / static_cast<double>(files->rows_in_parts()));
    }
    Chunk chunk{.rows = segment->rows,
                .filters = conditions,
                .origin = {&node, scan.table.get(), kept, source.is_streamed()},
                .is_last = source.is_at_end()};
    chunk.columns.reserve(scan.columns.size());
    for (const size_t column : scan.columns)
      chunk.columns.push_back({scan.first + column, std::move(segment->columns[column])});
    add_hints(chunk, call.demand.hints);
    if (filter != nullptr) execution.count_rows(node, chunk.rows);
    if (!co_await call.consume(std::move(chunk))) co_return false;
    if (call.demand.groups != nullptr) source.note_groups(*call.demand.groups);
  }
  co_return true;
}

}  // namespace sluice::exec
