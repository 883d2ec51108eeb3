#include "io/textual/text_file.h"

#include <numeric>
#include <utility>

#include "base/error.h"
#include "storage/catalog.h"
#include "storage/encode/column_builder.h"

namespace sluice::io::textual {

void TextFile::settle(std::span<TextFile* const> files) {
  if (files.empty()) return;
  std::vector<InspectedColumn> all;
  std::map<std::string, size_t> places;
  for (const TextFile* const file : files) {
    for (const InspectedColumn& column : file->columns_) {
      const auto [entry, is_new] = places.try_emplace(fold_name(column.name), all.size());
      if (is_new) {
        all.push_back(column);
        continue;
      }
      all[entry->second].evidence.merge(column.evidence);
      all[entry->second].nesting.merge(column.nesting);
    }
  }
  const Options& options = files.front()->options();
  for (const Field& field : options.types) {
    if (field.name.empty() || places.contains(fold_name(field.name))) continue;
    fail(ErrorKind::Binding, "{}'s option \"types\" names \"{}\", which is no column",
         options.function, field.name);
  }
  const std::vector<Reading> readings = infer(all, options.spelling, options.function);
  for (TextFile* const file : files) {
    for (const InspectedColumn& column : std::exchange(file->columns_, {})) {
      const Reading& reading = readings[places.at(fold_name(column.name))];
      if (reading.type.id >= TypeId::Json && !file->has_optional_columns())
        fail(ErrorKind::File,
             "column \"{}\" has arrays or objects in JSON, which a CSV file cannot give",
             column.name);
      file->readings_.push_back(reading);
      file->schema_.push_back({column.name, reading.type, {}, reading.origin});
    }
  }
}

void TextFile::set_contents(std::vector<InspectedColumn> columns, const std::vector<Chunk>& chunks,
                            u64 blank_rows) {
  columns_ = std::move(columns);
  left_out_.blank_rows = blank_rows;
  for (const Chunk& chunk : chunks) {
    left_out_.faulty_rows += chunk.faulty_rows;
    if (chunk.rows == 0) continue;
    chunks_.push_back(chunk);
    parts_.push_back({static_cast<u32>(chunk.rows), chunk.end - chunk.begin});
  }
}

Excerpt TextFile::read_excerpt(const Chunk& chunk) const {
  Excerpt excerpt = source_.read(chunk.begin, chunk.reach - chunk.begin + kMarginBytes);
  if (excerpt.may_have_changed && hash_of(chunk, excerpt) != chunk.hash) fail_changed();
  return excerpt;
}

void TextFile::require_intact(Workers& workers) const {
  workers.for_each(chunks_.size(),
                   [this](size_t chunk, unsigned) { std::ignore = read_excerpt(chunks_[chunk]); });
}

Segment TextFile::read_parts(std::span<const size_t> parts, std::span<const WantedColumn> columns,
                             Workers& workers, Meter& meter) const {
  const std::vector<u32> rows = rows_of(parts);
  std::vector<WantedColumn> parsed(columns.begin(), columns.end());
  std::vector<std::unique_ptr<ColumnBuilder>> builders;
  for (WantedColumn& column : parsed) {
    // Any other type is reached by widening, which refuses a value that would change.
    if (column.type.id != TypeId::Text) column.type = schema_[column.index].type;
    builders.push_back(column.make_builder(column.type, rows, workers));
  }
  workers.for_each(parsed.empty() ? 0 : parts.size(), [&](size_t job, unsigned thread) {
    const Chunk& chunk = chunks_[parts[job]];
    const Excerpt excerpt = read_excerpt(chunk);
    std::vector<Vector> values;
    values.reserve(parsed.size());
    for (const WantedColumn& column : parsed) values.emplace_back(column.type, chunk.rows);
    if (read_chunk(excerpt.text, chunk, parsed, values) != chunk.rows) fail_changed();
    for (size_t at = 0; at < parsed.size(); ++at) builders[at]->add({job, thread}, values[at]);
    meter.add(chunk.end - chunk.begin);
  });
  Segment segment{.rows = std::reduce(rows.begin(), rows.end())};
  for (auto& builder : builders) segment.columns.push_back(std::exchange(builder, {})->finish());
  return segment;
}

}  // namespace sluice::io::textual
