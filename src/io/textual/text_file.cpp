#include "io/textual/text_file.h"

#include <numeric>
#include <utility>

#include "base/error.h"
#include "io/names.h"
#include "table/column_builder.h"

namespace sluice::io::textual {

void TextFile::release(const Chunk& chunk) const {
  if (bytes_.release != nullptr) bytes_.release(bytes_.view, chunk.begin, chunk.end);
}

Crew TextFile::releasing(Crew crew) const {
  crew.on_surveyed = [this](const Chunk& chunk) { release(chunk); };
  return crew;
}

void TextFile::set_contents(Schema schema, std::vector<Chunk> chunks) {
  schema_ = std::move(schema);
  make_names_distinct(schema_);
  chunks_ = std::move(chunks);
  for (const Chunk& chunk : chunks_) {
    parts_.push_back({static_cast<u32>(chunk.rows), chunk.end - chunk.begin});
  }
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
    std::vector<Vector> values;
    values.reserve(parsed.size());
    for (const WantedColumn& column : parsed) values.emplace_back(column.type, chunk.rows);
    if (read_chunk(chunk, parsed, values) != chunk.rows)
      fail(ErrorKind::File, "it changed while it was being read");
    for (size_t at = 0; at < parsed.size(); ++at) builders[at]->add({job, thread}, values[at]);
    release(chunk);
    meter.add(chunk.end - chunk.begin);
  });
  Segment segment{.rows = std::reduce(rows.begin(), rows.end())};
  for (auto& builder : builders) segment.columns.push_back(std::exchange(builder, {})->finish());
  return segment;
}

}  // namespace sluice::io::textual
