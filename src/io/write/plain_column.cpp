#include "io/write/plain_column.h"

#ifdef SLUICE_HAS_SNAPPY
#include <snappy-c.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <ostream>
#include <utility>

#include "base/error.h"

namespace sluice::io::plain {
namespace {

constexpr u64 kPlainEncoding = 0;
constexpr u64 kRunEncoding = 3;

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
    {TypeId::Time, Physical::Int64},
    {TypeId::Text, Physical::Bytes, Converted::Utf8},
    {TypeId::Json, Physical::Bytes, Converted::Utf8},
    {TypeId::Blob, Physical::Bytes},
    {TypeId::Null, Physical::Int32},
});

bool has_bit(const void* bits, i64 index) {
  return ((static_cast<const u8*>(bits)[index / 8] >> (index % 8)) & 1) != 0;
}

// In whole groups of eight.
std::string packed_bits(std::span<const u8> numbers, size_t width) {
  std::string bytes(ceil_div<size_t>(numbers.size(), 8) * width, '\0');
  for (size_t bit = 0; const u8 number : numbers) {
    for (size_t own = 0; own < width; ++own, ++bit)
      bytes[bit / 8] = static_cast<char>(bytes[bit / 8] | (((number >> own) & 1) << (bit % 8)));
  }
  return bytes;
}

// As one bit-packed run, after its size.
void append_levels(std::string& page, std::span<const u8> levels, u8 most) {
  if (most == 0) return;
  const std::string run = varint_of((2 * ceil_div<size_t>(levels.size(), 8)) + 1) +
                          packed_bits(levels, static_cast<size_t>(std::bit_width(most)));
  append_bytes(page, static_cast<u32>(run.size()));
  page += run;
}

#ifdef SLUICE_HAS_SNAPPY
constexpr Codec kBestCodec = Codec::Snappy;

std::string compressed(const std::string& page) {
  std::string packed(snappy_max_compressed_length(page.size()), '\0');
  size_t size = packed.size();
  snappy_compress(page.data(), page.size(), packed.data(), &size);
  packed.resize(size);
  return packed;
}
#else
constexpr Codec kBestCodec = Codec::None;

std::string compressed(const std::string& page) { return page; }
#endif

}  // namespace

bool is_present(const ArrowArray& array, i64 row) {
  return array.n_buffers != 0 && (array.null_count == 0 || has_bit(array.buffers[0], row));
}

ColumnWriter::ColumnWriter(std::vector<std::string> path, Type type, Levels most, Codec codec)
    : path_(std::move(path)), type_(type), most_(most), codec_(std::min(codec, kBestCodec)) {
  if (codec > Codec::Snappy)
    fail(ErrorKind::Unsupported, "without the Arrow library, Parquet's only compression is Snappy");
  const auto leaf = std::ranges::find(kLeaves, type.id, &Leaf::id);
  if (leaf == kLeaves.end()) {
    fail(ErrorKind::Unsupported, "column \"{}\": Parquet cannot hold {}; cast it to VARCHAR",
         path_.front(), type.name());
  }
  physical_ = leaf->physical;
  converted_ = leaf->converted;
}

std::string ColumnWriter::schema_element(Repetition repetition) const {
  ThriftStruct element;
  element.int32(1, static_cast<u64>(physical_));
  if (type_.id == TypeId::Decimal) element.int32(2, sizeof(i128));
  element.int32(3, static_cast<u64>(repetition)).text(4, path_.back());
  if (converted_) element.int32(6, static_cast<u64>(*converted_));
  if (type_.id == TypeId::Decimal) element.int32(7, type_.scale).int32(8, type_.precision);
  if (type_.id == TypeId::Null) element.child(10, ThriftStruct().child(11, {}));
  if (type_.id == TypeId::Time || (type_.is_temporal() && type_.id != TypeId::Date)) {
    const auto unit = ThriftStruct().child(type_.id == TypeId::TimestampNs ? 3 : 2, {});
    const auto moment = ThriftStruct().flag(1, type_.id == TypeId::TimestampTz).child(2, unit);
    element.child(10, ThriftStruct().child(type_.id == TypeId::Time ? 7 : 8, moment));
  }
  return element.bytes();
}

void ColumnWriter::add_absent(Levels levels) {
  repetitions_.push_back(levels.repetition);
  definitions_.push_back(levels.definition);
}

void ColumnWriter::add_value(const ArrowArray& array, i64 row, u8 repetition) {
  add_absent({repetition, most_.definition});
  append_value(array, row);
}

void ColumnWriter::end_page() {
  std::string page;
  append_levels(page, std::exchange(repetitions_, {}), most_.repetition);
  append_levels(page, definitions_, most_.definition);
  page += packed_bits(std::exchange(truths_, {}), 1) + std::exchange(values_, {});
  const std::string packed = codec_ == Codec::None ? page : compressed(page);
  if (std::max(page.size(), packed.size()) > std::numeric_limits<i32>::max())
    fail(ErrorKind::Unsupported, "column \"{}\": its values are too long for a page",
         path_.front());
  const size_t entries = std::exchange(definitions_, {}).size();
  const auto data = ThriftStruct()
                        .int32(1, entries)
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
  entries_ += entries;
  plain_bytes_ += header.size() + page.size();
}

std::string ColumnWriter::flush(u64& position, std::ostream& out) {
  const std::array encodings = {ThriftStruct::number_of(kPlainEncoding),
                                ThriftStruct::number_of(kRunEncoding)};
  std::vector<std::string> path;
  for (const std::string& name : path_) path.push_back(ThriftStruct::text_of(name));
  ThriftStruct metadata;
  metadata.int32(1, static_cast<u64>(physical_)).list(2, ThriftStruct::Kind::I32, encodings);
  metadata.list(3, ThriftStruct::Kind::Text, path);
  metadata.int32(4, static_cast<u64>(codec_)).int64(5, std::exchange(entries_, 0));
  metadata.int64(6, std::exchange(plain_bytes_, 0)).int64(7, pages_.size()).int64(9, position);
  out << pages_;
  position += std::exchange(pages_, {}).size();
  return ThriftStruct().int64(2, 0).child(3, metadata).bytes();
}

void ColumnWriter::append_value(const ArrowArray& array, i64 row) {
  std::string& out = values_;
  const auto item = [&]<typename T>(T value, i64 at) {
    std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + (at * sizeof(T)), sizeof(T));
    return value;
  };
  switch (type_.id) {
    case TypeId::Boolean: return truths_.push_back(has_bit(array.buffers[1], row) ? 1 : 0);
    case TypeId::TinyInt: return append_bytes<i32>(out, item(std::int8_t{}, row));
    case TypeId::SmallInt: return append_bytes<i32>(out, item(std::int16_t{}, row));
    case TypeId::UTinyInt: return append_bytes<u32>(out, item(u8{}, row));
    case TypeId::USmallInt: return append_bytes<u32>(out, item(u16{}, row));
    case TypeId::Decimal:
      // Only these have their highest byte first.
      append_bytes(out, item(i128{}, row));
      return std::reverse(out.end() - sizeof(i128), out.end());
    case TypeId::Text:
    case TypeId::Json:
    case TypeId::Blob: {
      const u32 size = item(u32{}, row + 1) - item(u32{}, row);
      append_bytes(out, size);
      out.append(static_cast<const char*>(array.buffers[2]) + item(u32{}, row), size);
      return;
    }
    default:
      if (physical_ == Physical::Int32 || physical_ == Physical::Float)
        return append_bytes(out, item(u32{}, row));
      return append_bytes(out, item(u64{}, row));
  }
}

}  // namespace sluice::io::plain
