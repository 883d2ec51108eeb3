#include "io/data_file.h"

namespace sluice::io {

std::unique_ptr<ColumnBuilder> WantedColumn::make_builder(Type read_as,
                                                          std::span<const u32> part_rows,
                                                          Workers& workers) const {
  std::unique_ptr<ColumnBuilder> builder = make_column_builder(read_as, part_rows, workers);
  if (predicate == nullptr || read_as.id != TypeId::Text) return builder;
  return predicate->before(std::move(builder));
}

std::vector<Segment> PartedFile::read(std::span<const WantedColumn> columns, Workers& workers,
                                      Meter& meter) const {
  const std::span<const Part> all = parts();
  std::vector<Segment> segments;
  for (size_t next = 0; next < all.size();) {
    std::vector<size_t> chosen;
    for (u32 rows = 0; next < all.size() && rows + all[next].rows <= kSegmentRows; ++next) {
      rows += all[next].rows;
      chosen.push_back(next);
    }
    segments.push_back(read_parts(chosen, columns, workers, meter));
  }
  return segments;
}

std::vector<u32> PartedFile::rows_of(std::span<const size_t> parts) const {
  std::vector<u32> rows;
  for (const size_t part : parts) rows.push_back(this->parts()[part].rows);
  return rows;
}

}  // namespace sluice::io
