// The numbers of Thrift's fields and constants are those of the format's parquet.thrift.
#include "plain_parquet.h"

#ifdef SLUICE_HAS_SNAPPY
#include <snappy-c.h>
#endif

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <optional>
#include <ostream>
#include <vector>

#include "base/error.h"
#include "io/arrow/codec.h"
#include "io/c_data/format.h"
#include "io/c_data/owned.h"
#include "thrift_struct.h"

namespace sluice::python {
namespace {

enum class Physical : u8 { Boolean, Int32, Int64, Float = 4, Double, Bytes, FixedBytes };
enum class Converted : u8 {
  Utf8,
  Decimal = 5,
  Date,
  UInt8 = 11,
  UInt16,
  UInt32,
  UInt64,
  Int8,
  Int16
};
constexpr u64 kPlainEncoding = 0;
constexpr u64 kRunEncoding = 3;
constexpr std::string_view kParquetMagic = "PAR1";

struct Leaf {
  TypeId id;
  Physical physical;
  std::optional<Converted> converted;
};

constexpr auto kLeaves = std::to_array<Leaf>({
    {TypeId::Boolean, Physical::Boolean},
    {TypeId::TinyInt, Physical::Int32, Converted::Int8},
    {TypeId::SmallInt, Physical::Int32, Converted::Int16},
    {TypeId::Integer, Physical::Int32},
    {TypeId::BigInt, Physical::Int64},
    {TypeId::UTinyInt, Physical::Int32, Converted::UInt8},
    {TypeId::USmallInt, Physical::Int32, Converted::UInt16},
    {TypeId::UInteger, Physical::Int32, Converted::UInt32},
    {TypeId::UBigInt, Physical::Int64, Converted::UInt64},
    {TypeId::Float, Physical::Float},
    {TypeId::Double, Physical::Double},
    {TypeId::Decimal, Physical::FixedBytes, Converted::Decimal},
    {TypeId::Date, Physical::Int32, Converted::Date},
    {TypeId::Timestamp, Physical::Int64},
    {TypeId::TimestampNs, Physical::Int64},
    {TypeId::TimestampTz, Physical::Int64},
    {TypeId::Interval, Physical::Int64},
    {TypeId::Text, Physical::Bytes, Converted::Utf8},
});

template <typename T>
void append_bytes(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

bool has_bit(const void* bits, i64 index) {
  return ((static_cast<const u8*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

std::string packed_bits(const std::vector<bool>& bits) {
  std::string bytes(ceil_div<size_t>(bits.size(), 8), '\0');
  for (size_t at = 0; at < bits.size(); ++at)
    bytes[at / 8] = static_cast<char>(bytes[at / 8] | (bits[at] ? 1 << (at % 8) : 0));
  return bytes;
}

#ifdef SLUICE_HAS_SNAPPY
constexpr io::Codec kPageCodec = io::Codec::Snappy;

std::string compressed(const std::string& page) {
  std::string packed(snappy_max_compressed_length(page.size()), '\0');
  size_t size = packed.size();
  snappy_compress(page.data(), page.size(), packed.data(), &size);
  packed.resize(size);
  return packed;
}
#else
constexpr io::Codec kPageCodec = io::Codec::None;

std::string compressed(const std::string& page) { return page; }
#endif

// One column's pages in the row group that is being filled. Its arrays are the engine's exports.
class ColumnWriter {
 public:
  ColumnWriter(std::string name, const ArrowSchema& field) : name_(std::move(name)) {
    const std::optional<io::ArrowType> arrow = io::arrow_type_of(field);
    const bool is_plain = arrow && field.dictionary == nullptr;
    const auto leaf =
        is_plain ? std::ranges::find(kLeaves, arrow->type.id, &Leaf::id) : kLeaves.end();
    if (!is_plain || leaf == kLeaves.end()) {
      fail(ErrorKind::Unsupported,
           "column \"{}\": writing its type needs PyArrow, which `pip install pyarrow` installs",
           name_);
    }
    type_ = arrow->type;
    leaf_ = *leaf;
  }

  [[nodiscard]] std::string schema_element() const {
    constexpr u64 kOptional = 1;
    ThriftStruct element;
    element.int32(1, static_cast<u64>(leaf_.physical));
    if (type_.id == TypeId::Decimal) element.int32(2, sizeof(i128));
    element.int32(3, kOptional).text(4, name_);
    if (leaf_.converted) element.int32(6, static_cast<u64>(*leaf_.converted));
    if (type_.id == TypeId::Decimal) element.int32(7, type_.scale).int32(8, type_.precision);
    if (type_.is_temporal() && type_.id != TypeId::Date) {
      const auto unit = ThriftStruct().child(type_.id == TypeId::TimestampNs ? 3 : 2, {});
      const auto timestamp = ThriftStruct().flag(1, type_.id == TypeId::TimestampTz).child(2, unit);
      element.child(10, ThriftStruct().child(8, timestamp));
    }
    return element.bytes();
  }

  void add_page(const ArrowArray& array) {
    std::vector<bool> present;
    std::vector<bool> truths;
    std::string values;
    for (i64 row = array.offset; row < array.offset + array.length; ++row) {
      present.push_back(array.null_count == 0 || has_bit(array.buffers[0], row));
      if (!present.back()) continue;
      if (type_.id == TypeId::Boolean) {
        truths.push_back(has_bit(array.buffers[1], row));
      } else {
        append_value(array, row, values);
      }
    }
    // The levels are one bit-packed run, after their size.
    const std::string bits = packed_bits(present);
    const std::string levels = varint_of((2 * bits.size()) + 1) + bits;
    std::string page;
    append_bytes(page, static_cast<u32>(levels.size()));
    page += levels + packed_bits(truths) + values;
    const std::string packed = compressed(page);
    if (std::max(page.size(), packed.size()) > std::numeric_limits<i32>::max())
      fail(ErrorKind::Unsupported, "column \"{}\": its texts are too long for a page", name_);
    const auto data = ThriftStruct()
                          .int32(1, present.size())
                          .int32(2, kPlainEncoding)
                          .int32(3, kRunEncoding)
                          .int32(4, kRunEncoding);
    const std::string header = ThriftStruct()
                                   .int32(1, 0)
                                   .int32(2, page.size())
                                   .int32(3, packed.size())
                                   .child(5, data)
                                   .bytes();
    pages_ += header + packed;
    plain_bytes_ += header.size() + page.size();
  }

  [[nodiscard]] u64 plain_bytes() const { return plain_bytes_; }

  // Writes the pages, which go at `position` and advance it, and returns what the footer says.
  std::string flush(u64 rows, u64& position, std::ostream& out) {
    const std::array encodings = {ThriftStruct::number_of(kPlainEncoding),
                                  ThriftStruct::number_of(kRunEncoding)};
    ThriftStruct metadata;
    metadata.int32(1, static_cast<u64>(leaf_.physical)).list(2, ThriftStruct::Kind::I32, encodings);
    metadata.list(3, ThriftStruct::Kind::Text, std::array{ThriftStruct::text_of(name_)});
    metadata.int32(4, static_cast<u64>(kPageCodec)).int64(5, rows);
    metadata.int64(6, std::exchange(plain_bytes_, 0)).int64(7, pages_.size()).int64(9, position);
    out << pages_;
    position += std::exchange(pages_, {}).size();
    return ThriftStruct().int64(2, 0).child(3, metadata).bytes();
  }

 private:
  void append_value(const ArrowArray& array, i64 row, std::string& out) const {
    const auto item = [&]<typename T>(T value, i64 at) {
      std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + (at * sizeof(T)), sizeof(T));
      return value;
    };
    switch (type_.id) {
      case TypeId::TinyInt: return append_bytes<i32>(out, item(std::int8_t{}, row));
      case TypeId::SmallInt: return append_bytes<i32>(out, item(std::int16_t{}, row));
      case TypeId::UTinyInt: return append_bytes<u32>(out, item(u8{}, row));
      case TypeId::USmallInt: return append_bytes<u32>(out, item(u16{}, row));
      case TypeId::Decimal:
        // Only these have their highest byte first.
        append_bytes(out, item(i128{}, row));
        return std::reverse(out.end() - sizeof(i128), out.end());
      case TypeId::Text: {
        const u32 size = item(u32{}, row + 1) - item(u32{}, row);
        append_bytes(out, size);
        out.append(static_cast<const char*>(array.buffers[2]) + item(u32{}, row), size);
        return;
      }
      default:
        if (leaf_.physical == Physical::Int32 || leaf_.physical == Physical::Float)
          return append_bytes(out, item(u32{}, row));
        return append_bytes(out, item(u64{}, row));
    }
  }

  std::string name_;
  Type type_;
  Leaf leaf_{};
  std::string pages_;
  u64 plain_bytes_ = 0;
};

class FileWriter {
 public:
  FileWriter(const ArrowSchema& schema, std::span<const std::string> names, std::ostream& out)
      : out_(out) {
    for (const std::string& name : names)
      columns_.emplace_back(name, *schema.children[columns_.size()]);
    out_ << kParquetMagic;
  }

  void add(const ArrowArray& batch) {
    constexpr u64 kGroupRows = u64{1} << 20;
    for (size_t at = 0; at < columns_.size(); ++at) columns_[at].add_page(*batch.children[at]);
    group_rows_ += static_cast<u64>(batch.length);
    if (group_rows_ >= kGroupRows) end_row_group();
  }

  void finish() {
    if (group_rows_ != 0) end_row_group();
    std::vector elements = {ThriftStruct().text(4, "schema").int32(5, columns_.size()).bytes()};
    for (const ColumnWriter& column : columns_) elements.push_back(column.schema_element());
    ThriftStruct file;
    file.int32(1, 1).list(2, ThriftStruct::Kind::Struct, elements).int64(3, rows_);
    file.list(4, ThriftStruct::Kind::Struct, groups_).text(6, "Sluice version " SLUICE_VERSION);
    std::string footer = file.bytes();
    append_bytes(footer, static_cast<u32>(footer.size()));
    out_ << footer << kParquetMagic;
  }

 private:
  void end_row_group() {
    std::vector<std::string> chunks;
    u64 bytes = 0;
    for (ColumnWriter& column : columns_) {
      bytes += column.plain_bytes();
      chunks.push_back(column.flush(group_rows_, position_, out_));
    }
    groups_.push_back(ThriftStruct()
                          .list(1, ThriftStruct::Kind::Struct, chunks)
                          .int64(2, bytes)
                          .int64(3, group_rows_)
                          .bytes());
    rows_ += std::exchange(group_rows_, 0);
  }

  std::ostream& out_;
  std::vector<ColumnWriter> columns_;
  std::vector<std::string> groups_;
  u64 position_ = kParquetMagic.size();
  u64 rows_ = 0;
  u64 group_rows_ = 0;
};

}  // namespace

// If the stream fails for more than want of memory, its maker throws that in this error's place.
void write_plain_parquet(ArrowArrayStream& rows, std::span<const std::string> names,
                         std::ostream& out) {
  io::Owned<ArrowSchema> schema;
  if (rows.get_schema(&rows, schema.get()) != 0) throw std::bad_alloc();
  FileWriter writer(*schema, names, out);
  while (out) {
    io::Owned<ArrowArray> batch;
    if (rows.get_next(&rows, batch.get()) != 0) throw std::bad_alloc();
    if (!batch) return writer.finish();
    writer.add(*batch);
  }
}

}  // namespace sluice::python
