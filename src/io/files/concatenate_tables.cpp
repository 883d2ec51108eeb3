#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/files/widen.h"
#include "io/io.h"

namespace sluice::io {

TablePtr concatenate_tables(std::span<const NamedTable> pieces, Workers& workers) {
  CommonSchema common(CommonSchema::Partial::Refused);
  for (const NamedTable& piece : pieces)
    within("part", piece.first,
           [&] { common.include(piece.second->schema(), false, piece.first); });
  const Schema schema = common.finish();
  std::vector<Segment> segments;
  for (const NamedTable& piece : pieces) {
    const auto places = common.places_in(piece.second->schema());
    for (const Segment& own : piece.second->scan({}, workers)) {
      Segment& segment =
          segments.emplace_back(Segment{own.rows, std::vector<ColumnPtr>(schema.size())});
      for (size_t column = 0; column < schema.size(); ++column) {
        const Field& field = schema[column];
        if (!field.unsupported.empty()) continue;
        segment.columns[column] = within("column", field.name, [&] {
          return widen(own.columns[*places[column]], field.type, workers);
        });
      }
    }
  }
  return make_table(schema, concatenate_segments(std::move(segments), workers));
}

}  // namespace sluice::io
