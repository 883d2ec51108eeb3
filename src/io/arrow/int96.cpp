#include "io/arrow/int96.h"

#include <parquet/column_reader.h>

#include "io/c_data/import.h"
#include "table/calendar.h"

namespace sluice::io {
namespace {

// Spark adds the Julian epoch in wrapping arithmetic, so the same arithmetic takes it off.
i64 microseconds_of(const parquet::Int96& stamp) {
  constexpr i64 kJulianDayOf1970 = 2'440'588;
  const auto nanoseconds = static_cast<i64>((u64{stamp.value[1]} << 32) | stamp.value[0]);
  const auto days = static_cast<u64>(static_cast<i32>(stamp.value[2]) - kJulianDayOf1970);
  return static_cast<i64>((days * kMicrosPerDay) + static_cast<u64>(nanoseconds / kNanosPerMicro));
}

}  // namespace

std::vector<Segment> read_int96(parquet::RowGroupReader& group, int leaf, Workers& workers) {
  const auto reader = std::static_pointer_cast<parquet::Int96Reader>(group.Column(leaf));
  const bool nullable = reader->descr()->max_definition_level() != 0;
  Buffer<parquet::Int96> stamps(kPieceRows);
  Buffer<std::int16_t> levels(kPieceRows);
  std::vector<Segment> pieces;
  i64 present = 0;
  while (const i64 rows =
             reader->ReadBatch(kPieceRows, levels.data(), nullptr, stamps.data(), &present)) {
    Batch batch{static_cast<size_t>(rows),
                {Vector::nulls(TypeId::Timestamp, static_cast<size_t>(rows))}};
    for (size_t row = 0, next = 0; row < batch.rows; ++row) {
      if (nullable && levels[row] == 0) continue;
      batch.columns[0].values<i64>()[row] = microseconds_of(stamps[next++]);
      batch.columns[0].set_state(row, State::Valid);
    }
    pieces.push_back(encode_segment(batch, workers));
  }
  return join_segments(std::move(pieces), workers);
}

}  // namespace sluice::io
