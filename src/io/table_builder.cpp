#include "io/table_builder.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/c_data/format.h"
#include "io/c_data/import.h"
#include "io/context.h"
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
  read_texts();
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

void TableBuilder::add_text(Bytes text, FileRequest request) {
  const std::string name = request.patterns.front();
  text_options_ = take_set_options(request);
  within("file", name, [&] {
    Meter meter(workers_, name, text.view.size());
    texts_.push_back({name, open_text(textual::Source(text), request, workers_, meter)});
    meter.finish();
  });
}

void TableBuilder::read_texts() {
  if (texts_.empty()) return;
  const FileSet set(std::exchange(texts_, {}), text_options_, {}, workers_);
  std::vector<size_t> columns;
  for (size_t column = 0; column < set.schema().size(); ++column) {
    const Field& field = set.schema()[column];
    if (!field.unsupported.empty()) continue;
    columns.push_back(column);
    // A page may then offer the choice, before any query fails.
    if (field.origin && !field.origin->doubt.empty()) workers_.notify(field.origin->doubt);
  }
  for (size_t file = 0; file < set.members().size(); ++file) {
    const std::string& name = set.members()[file].path;
    Meter meter(workers_, name, 0);
    std::vector<Segment> segments =
        within("file", name, [&] { return set.read(file, columns, workers_, meter); });
    for (Segment& segment : segments) {
      std::vector<ColumnPtr> placed(set.schema().size());
      for (size_t at = 0; at < columns.size(); ++at) placed[columns[at]] = segment.columns[at];
      segment.columns = std::move(placed);
    }
    add(set.schema(), std::move(segments));
  }
}

void TableBuilder::add_table(Table& table) {
  read_texts();
  add(table.schema(), table.scan({}, workers_));
}

TablePtr TableBuilder::finish() && {
  read_texts();
  if (!schema_ || schema_->empty()) fail(ErrorKind::File, "a table needs at least one column");
  return make_table(std::move(*schema_), concatenate_segments(std::move(pieces_), workers_));
}

}  // namespace sluice::io
