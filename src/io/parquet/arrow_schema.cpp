// The schema is an IPC message, which is a FlatBuffer, in base 64.
#include "io/parquet/arrow_schema.h"

#include <array>
#include <string>

#include "io/c_data/extensions.h"
#include "io/parquet/cursor.h"

namespace sluice::io::parquet {
namespace {

std::string from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  u32 bits = 0;
  int held = 0;
  for (const char digit : text) {
    const size_t value = kDigits.find(digit);
    if (value == std::string_view::npos) continue;
    bits = (bits << 6) | static_cast<u32>(value);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return bytes;
}

struct FlatBuffer {
  std::string_view bytes;

  template <typename T>
  [[nodiscard]] T at(u64 place) const {
    Cursor cursor(bytes);
    cursor.bytes(place);
    return cursor.fixed<T>();
  }
  [[nodiscard]] u64 follow(u64 place) const { return place + at<u32>(place); }
  // The place of a table's field, or 0 if it has its default.
  [[nodiscard]] u64 field(u64 table, u64 index) const {
    const u64 layout = table - static_cast<u64>(i64{at<i32>(table)});
    const u64 entry = 4 + (2 * index);
    const u16 offset = entry < at<u16>(layout) ? at<u16>(layout + entry) : 0;
    return offset == 0 ? 0 : table + offset;
  }
  [[nodiscard]] std::string_view text(u64 field) const {
    if (field == 0) return {};
    Cursor cursor(bytes);
    cursor.bytes(follow(field));
    return cursor.bytes(cursor.fixed<u32>());
  }
};

i64 nanos_in_unit(const FlatBuffer& buffer, u64 field) {
  constexpr u64 kFieldDetails = 3;
  constexpr u8 kDefaultUnit = 1;
  constexpr std::array<i64, 4> kNanos = {1'000'000'000, 1'000'000, 1000, 1};
  const u64 details = buffer.field(field, kFieldDetails);
  const u64 place = details == 0 ? 0 : buffer.field(buffer.follow(details), 0);
  const u8 unit = place == 0 ? kDefaultUnit : buffer.at<u8>(place);
  if (unit >= kNanos.size()) fail_as_damaged("a duration has an unknown unit");
  return kNanos[unit];
}

std::string extension_of(const FlatBuffer& buffer, u64 field) {
  constexpr u64 kFieldMetadata = 6;
  const u64 metadata = buffer.field(field, kFieldMetadata);
  if (metadata == 0) return {};
  const u64 list = buffer.follow(metadata);
  for (u64 index = 1; index <= buffer.at<u32>(list); ++index) {
    const u64 pair = buffer.follow(list + (4 * index));
    if (buffer.text(buffer.field(pair, 0)) == kExtensionKey)
      return std::string(buffer.text(buffer.field(pair, 1)));
  }
  return {};
}

}  // namespace

std::vector<ArrowField> read_arrow_fields(std::string_view encoded_schema) try {
  constexpr u64 kMessageHeader = 2;
  constexpr u64 kSchemaFields = 1;
  constexpr u64 kFieldType = 2;
  constexpr u64 kFieldDictionary = 4;
  constexpr u8 kDuration = 18;
  if (encoded_schema.empty()) return {};
  const std::string message = from_base64(encoded_schema);
  // Its length comes first, after a marker that old writers left out.
  Cursor cursor(message);
  if (cursor.fixed<i32>() == -1) cursor.fixed<i32>();
  const FlatBuffer buffer{cursor.rest()};

  const u64 header = buffer.field(buffer.follow(0), kMessageHeader);
  const u64 fields = header == 0 ? 0 : buffer.field(buffer.follow(header), kSchemaFields);
  if (fields == 0) return {};
  const u64 list = buffer.follow(fields);
  std::vector<ArrowField> found;
  for (u64 index = 1; index <= buffer.at<u32>(list); ++index) {
    const u64 field = buffer.follow(list + (4 * index));
    const u64 type = buffer.field(field, kFieldType);
    // Arrow reads a dictionary of them back as integers.
    const bool is_dictionary = buffer.field(field, kFieldDictionary) != 0;
    const bool is_duration = type != 0 && buffer.at<u8>(type) == kDuration && !is_dictionary;
    found.push_back({is_duration ? nanos_in_unit(buffer, field) : 0, extension_of(buffer, field)});
  }
  return found;
} catch (const Error&) {
  return {};
}

}  // namespace sluice::io::parquet
