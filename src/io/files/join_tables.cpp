#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/files/widen.h"
#include "io/io.h"

namespace sluice::io {

TablePtr join_tables(std::span<const NamedTable> pieces, Workers& workers) {
  CommonSchema common;
  std::vector<std::vector<size_t>> places;
  for (const auto& [name, table] : pieces)
    places.push_back(
        within("part", name, [&] { return common.include(table->schema(), false, name); }));
  const Schema schema = common.finish();
  std::vector<Segment> segments;
  for (size_t index = 0; index < pieces.size(); ++index) {
    for (const Segment& own : pieces[index].second->scan({}, workers)) {
      Segment& segment =
          segments.emplace_back(Segment{own.rows, std::vector<ColumnPtr>(schema.size())});
      for (size_t column = 0; column < schema.size(); ++column) {
        const Field& field = schema[column];
        if (!field.unsupported.empty()) continue;
        segment.columns[column] = within("column", field.name, [&] {
          return widen(own.columns[places[index][column]], field.type, workers);
        });
      }
    }
  }
  return make_table(schema, join_segments(std::move(segments), workers));
}

}  // namespace sluice::io
