#include "storage/table.h"

#include <algorithm>

#include "storage/encode/encode.h"

namespace sluice {
namespace {

class StoredTable final : public Table {
 public:
  StoredTable(Schema schema, std::vector<Segment> segments)
      : schema_(std::move(schema)), segments_(std::move(segments)) {}

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  std::vector<Segment> scan(std::span<const size_t> /*columns*/, Workers& /*workers*/) override {
    return segments_;
  }

 private:
  Schema schema_;
  std::vector<Segment> segments_;
};

Segment as_one_segment(std::span<Segment> pieces, u32 rows, Workers& workers) {
  Segment joined{rows, std::vector<ColumnPtr>(pieces.front().columns.size())};
  for (size_t column = 0; column < joined.columns.size(); ++column) {
    if (!pieces.front().columns[column]) continue;
    std::vector<ColumnPtr> parts;
    for (Segment& piece : pieces) parts.push_back(std::move(piece.columns[column]));
    joined.columns[column] = concatenate(parts, workers);
  }
  return joined;
}

}  // namespace

ColumnPtr Segment::key_of(const ColumnPtr& column) const {
  const auto found = std::ranges::find(keyed, column, &Keyed::column);
  return found == keyed.end() ? nullptr : found->key;
}

Vector Segment::decode(size_t column, std::span<const u32> wanted) const {
  const ColumnPtr key = key_of(columns[column]);
  if (!key) return columns[column]->decode(wanted);
  Buffer<u64> codes(wanted.size());
  key->codes().gather(wanted, codes);
  return columns[column]->decode(Buffer<u32>(codes.begin(), codes.end()));
}

const StructFields& Table::fields() const {
  std::call_once(lists_fields_, [this] { fields_.emplace(schema()); });
  return *fields_;
}

std::vector<Segment> Table::scan_with_fields(std::span<const size_t> columns, Workers& workers) {
  if (fields().is_empty()) return scan(columns, workers);
  std::vector<size_t> own;
  for (const size_t column : columns)
    own.push_back(fields().at(column) != nullptr ? fields().at(column)->column : column);
  std::vector<Segment> segments = scan(own, workers);
  for (Segment& segment : segments) {
    segment.columns.resize(fields().columns().size());
    for (const size_t column : columns) {
      if (const StructField* const field = fields().at(column))
        segment.columns[column] = segment.columns[field->column]->field(field->path, workers);
    }
  }
  return segments;
}

std::vector<Segment> concatenate_segments(std::vector<Segment> pieces, Workers& workers) {
  std::erase_if(pieces, [](const Segment& piece) { return piece.rows == 0; });
  std::vector<Segment> segments;
  for (std::span<Segment> rest = pieces; !rest.empty();) {
    size_t count = 1;
    u32 rows = rest.front().rows;
    while (count < rest.size() && rows + rest[count].rows <= kSegmentRows)
      rows += rest[count++].rows;
    segments.push_back(as_one_segment(rest.first(count), rows, workers));
    rest = rest.subspan(count);
  }
  return segments;
}

Segment encode_segment(const Batch& batch, Workers& workers) {
  Segment segment{.rows = static_cast<u32>(batch.rows)};
  for (const Vector& values : batch.columns) {
    segment.columns.push_back(encode_column(values, workers));
  }
  return segment;
}

u64 rows_in(std::span<const Segment> segments) {
  u64 rows = 0;
  for (const Segment& segment : segments) rows += segment.rows;
  return rows;
}

u64 bytes_of(std::span<const Segment> segments) {
  u64 bytes = 0;
  for (const Segment& segment : segments) {
    for (const ColumnPtr& column : segment.columns) bytes += column ? column->bytes() : 0;
  }
  return bytes;
}

TablePtr make_table(Schema schema, std::vector<Segment> segments) {
  return std::make_shared<StoredTable>(std::move(schema), std::move(segments));
}

}  // namespace sluice
