#include "io/table_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/c_data/format.h"
#include "io/c_data/import.h"
#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/open_text.h"

namespace sluice::io {
namespace {

std::string describe(const Field& field) {
  return fmt::format("\"{}\" ({})", field.name,
                     field.unsupported.empty() ? field.type.name() : field.unsupported);
}

void require_same(const Schema& before, const Schema& now) {
  if (before.size() != now.size()) {
    fail(ErrorKind::File, "it has {} columns, and what came before has {}", now.size(),
         before.size());
  }
  const auto [theirs, ours] = std::ranges::mismatch(before, now, {}, describe, describe);
  if (ours != now.end()) {
    fail(ErrorKind::File, "it has the column {} where what came before has {}", describe(*ours),
         describe(*theirs));
  }
}

}  // namespace

void TableBuilder::add(const Schema& schema, std::vector<Segment> segments) {
  if (!schema_) schema_ = schema;
  require_same(*schema_, schema);
  std::ranges::move(segments, std::back_inserter(pieces_));
}

void TableBuilder::add_arrow(const ArrowSchema& schema,
                             std::span<const ArrowArray* const> batches) {
  const Schema fields = schema_of(schema);
  const auto next = [&batches] {
    if (batches.empty()) return Owned<ArrowArray>();
    ArrowArray borrowed = *batches.front();
    borrowed.release = [](ArrowArray* array) { array->release = nullptr; };
    batches = batches.subspan(1);
    return Owned<ArrowArray>(borrowed);
  };
  add(fields, import_batches(schema, next, workers_));
}

void TableBuilder::add_text(std::string_view text, const FileRequest& request) {
  const std::string& name = request.patterns.front();
  within("file", name, [&] {
    // It is read twice: once for its types, and once for its values.
    Meter meter(workers_, name, u64{2} * text.size());
    const std::unique_ptr<DataFile> file = open_text({text}, request, workers_, meter);
    CommonSchema common;
    common.include(file->schema(), file->infers_types(), name);
    const Schema schema = common.finish();
    std::vector<WantedColumn> columns;
    for (size_t index = 0; index < schema.size(); ++index) {
      if (schema[index].unsupported.empty()) columns.push_back({index, schema[index].type});
    }
    std::vector<Segment> segments = file->read(columns, workers_, meter);
    for (Segment& segment : segments) {
      std::vector<ColumnPtr> placed(schema.size());
      for (size_t at = 0; at < columns.size(); ++at)
        placed[columns[at].index] = segment.columns[at];
      segment.columns = std::move(placed);
    }
    add(schema, std::move(segments));
    meter.finish();
  });
}

void TableBuilder::add_table(Table& table) { add(table.schema(), table.scan({}, workers_)); }

TablePtr TableBuilder::finish() && {
  if (!schema_ || schema_->empty()) fail(ErrorKind::File, "a table needs at least one column");
  return make_table(std::move(*schema_), join_segments(std::move(pieces_), workers_));
}

}  // namespace sluice::io
