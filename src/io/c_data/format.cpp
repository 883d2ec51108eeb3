#include "io/c_data/format.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <string_view>
#include <utility>

#include "base/error.h"
#include "io/c_data/extensions.h"
#include "io/names.h"
#include "text/utf8.h"

namespace sluice::io {
namespace {

struct KnownFormat {
  std::string_view format;
  struct {
    Type type;
    Layout layout;
    i64 multiplier = 1;
    i64 divisor = 1;
  } type;
};

// A type's first entry is the one it is exported as.
constexpr auto kKnownFormats = std::to_array<KnownFormat>({
    {"n", {TypeId::Null, Layout::Nothing}},
    {"b", {TypeId::Boolean, Layout::Bits}},
    {"c", {TypeId::TinyInt, Layout::Int8}},
    {"s", {TypeId::SmallInt, Layout::Int16}},
    {"i", {TypeId::Integer, Layout::Int32}},
    {"l", {TypeId::BigInt, Layout::Int64}},
    {"C", {TypeId::UTinyInt, Layout::UInt8}},
    {"S", {TypeId::USmallInt, Layout::UInt16}},
    {"I", {TypeId::UInteger, Layout::UInt32}},
    {"L", {TypeId::UBigInt, Layout::UInt64}},
    {"f", {TypeId::Float, Layout::Float}},
    {"e", {TypeId::Float, Layout::Half}},
    {"g", {TypeId::Double, Layout::Double}},
    {"u", {TypeId::Text, Layout::Utf8}},
    {"U", {TypeId::Text, Layout::LargeUtf8}},
    {"vu", {TypeId::Text, Layout::Utf8View}},
    {"tdD", {TypeId::Date, Layout::Int32}},
    {"tdm", {.type = TypeId::Date, .layout = Layout::Int64, .divisor = 86'400'000}},
    {"tsu:", {TypeId::Timestamp, Layout::Int64}},
    {"tsm:", {.type = TypeId::Timestamp, .layout = Layout::Int64, .multiplier = 1000}},
    {"tss:", {.type = TypeId::Timestamp, .layout = Layout::Int64, .multiplier = 1'000'000}},
    {"tsn:", {TypeId::TimestampNs, Layout::Int64}},
    {"tsu:UTC", {TypeId::TimestampTz, Layout::Int64}},
    {"tsm:UTC", {.type = TypeId::TimestampTz, .layout = Layout::Int64, .multiplier = 1000}},
    {"tss:UTC", {.type = TypeId::TimestampTz, .layout = Layout::Int64, .multiplier = 1'000'000}},
    {"tsn:UTC", {.type = TypeId::TimestampTz, .layout = Layout::Int64, .divisor = 1000}},
    {"tDu", {TypeId::Interval, Layout::Int64}},
    {"tDm", {.type = TypeId::Interval, .layout = Layout::Int64, .multiplier = 1000}},
    {"tDs", {.type = TypeId::Interval, .layout = Layout::Int64, .multiplier = 1'000'000}},
    {"tDn", {.type = TypeId::Interval, .layout = Layout::Int64, .divisor = 1000}},
    {"tin", {TypeId::Period, Layout::MonthsDaysAndNanos}},
    {"tiM", {TypeId::Period, Layout::Months}},
    {"tiD", {TypeId::Period, Layout::DaysAndMillis}},
    {"ttu", {TypeId::Time, Layout::Int64}},
    {"ttm", {.type = TypeId::Time, .layout = Layout::Int32, .multiplier = 1000}},
    {"tts", {.type = TypeId::Time, .layout = Layout::Int32, .multiplier = 1'000'000}},
    {"ttn", {.type = TypeId::Time, .layout = Layout::Int64, .divisor = 1000}},
    {"z", {TypeId::Blob, Layout::Utf8}},
    {"Z", {TypeId::Blob, Layout::LargeUtf8}},
    {"vz", {TypeId::Blob, Layout::Utf8View}},
    {"+l", {TypeId::List, Layout::List}},
    {"+L", {TypeId::List, Layout::LargeList}},
    {"+vl", {TypeId::List, Layout::ListView}},
    {"+vL", {TypeId::List, Layout::LargeListView}},
    {"+m", {TypeId::Map, Layout::List}},
    {"+s", {TypeId::Struct, Layout::Struct}},
});

// "d:precision,scale" or "d:precision,scale,bits".
std::optional<ArrowType> decimal_type(std::string_view format) {
  std::array numbers = {0, 0, 128};
  const char* at = format.data() + 1;
  const char* const end = format.data() + format.size();
  for (int& number : numbers) {
    if (at != end) at = std::from_chars(at + 1, end, number).ptr;
  }
  const auto [precision, scale, bits] = numbers;
  if (precision < 1 || precision > kMostDigits || scale < 0 || scale > precision) {
    return std::nullopt;
  }
  const Type type = Type::decimal(precision, scale);
  switch (bits) {
    case 32: return ArrowType{type, Layout::Int32};
    case 64: return ArrowType{type, Layout::Int64};
    case 128: return ArrowType{type, Layout::Int128};
    case 256: return ArrowType{type, Layout::Int256};
    default: return std::nullopt;
  }
}

std::optional<ArrowType> plain_type(std::string_view format) {
  if (format.starts_with("d:")) return decimal_type(format);
  if (format.starts_with("w:") || format.starts_with("+w:")) {
    ArrowType fixed = format[0] == '+' ? ArrowType{TypeId::List, Layout::FixedList}
                                       : ArrowType{TypeId::Blob, Layout::FixedBytes};
    std::from_chars(format.data() + format.find(':') + 1, format.data() + format.size(),
                    fixed.width);
    return fixed;
  }
  // Whatever zone an array names, its values are in UTC.
  constexpr size_t kBeforeZone = std::string_view("tsu:").size();
  std::string name(format);
  if (format.starts_with("ts") && format.size() > kBeforeZone)
    name.replace(kBeforeZone, name.size(), "UTC");
  const auto known = std::ranges::find(kKnownFormats, name, &KnownFormat::format);
  if (known == kKnownFormats.end()) return std::nullopt;
  const auto& [type, layout, multiplier, divisor] = known->type;
  return ArrowType{type, layout, multiplier, divisor};
}

// Metadata is a count of pairs, and then each key and value after its length.
std::string_view metadata_value(const ArrowSchema& column, std::string_view wanted) {
  const char* next = column.metadata;
  if (next == nullptr) return {};
  const auto number = [&next] {
    u32 value = 0;
    std::memcpy(&value, std::exchange(next, next + sizeof(value)), sizeof(value));
    return value;
  };
  const auto text = [&] {
    const u32 size = number();
    return std::string_view(std::exchange(next, next + size), size);
  };
  for (u32 pairs = number(); pairs != 0; --pairs) {
    const std::string_view key = text();
    const std::string_view value = text();
    if (key == wanted) return value;
  }
  return {};
}

Type enum_of_labels(std::string_view text) {
  if (text::find_invalid_utf8(text)) fail(ErrorKind::Data, "an ENUM's label is not valid UTF-8");
  std::vector<std::string> labels;
  for (size_t end = 0; (end = text.find('\0')) != std::string_view::npos;
       text.remove_prefix(end + 1))
    labels.emplace_back(text.substr(0, end));
  return Type::enumeration(labels);
}

// Fills in a nested type, of which only the kind is known.
bool read_children(const ArrowSchema& values, ArrowType& type, int levels) {
  if (values.n_children == 0 || levels == kMostTypeLevels) return false;
  Schema fields;
  for (const ArrowSchema* const child :
       std::span(values.children, static_cast<size_t>(values.n_children))) {
    std::optional<ArrowType> own = arrow_type_of(*child, levels + 1);
    if (!own) return false;
    fields.push_back({child->name != nullptr ? child->name : "", own->type});
    type.children.push_back(std::move(*own));
  }
  const std::span<const TypeChild> entry = fields[0].type.children();
  if (type.type.id == TypeId::Map && entry.size() != 2) return false;
  if (type.type.id == TypeId::Map) type.type = Type::map(entry[0].type, entry[1].type);
  if (type.type.id == TypeId::List) type.type = Type::list(fields[0].type);
  if (type.type.id == TypeId::Struct) type.type = struct_of_fields(std::move(fields));
  return true;
}

std::optional<ArrowType> value_type(const ArrowSchema& values, int levels) {
  const std::string_view extension = metadata_value(values, kExtensionKey);
  if (extension == kPandasPeriod) return std::nullopt;
  std::optional<ArrowType> type = plain_type(values.format);
  if (type && type->layout == Layout::Int8 && extension == kByteBoolean)
    type->type = TypeId::Boolean;
  if (type && type->layout == Layout::FixedBytes && type->width == 16 && extension == "arrow.uuid")
    type->type = TypeId::Uuid;
  if (type && type->type.is_nested() && !read_children(values, *type, levels)) return std::nullopt;
  return type;
}

std::string unsupported_name(const ArrowSchema& column, int levels = 0) {
  using Name = std::pair<std::string_view, std::string_view>;
  static constexpr auto kNameByPrefix = std::to_array<Name>({
      {"+u", "UNION"},
      {"+r", "run-end encoded array"},
  });
  const ArrowSchema& values = column.dictionary != nullptr ? *column.dictionary : column;
  if (metadata_value(values, kExtensionKey) == kPandasPeriod) return std::string(kPandasPeriodName);
  const std::string_view format = values.format;
  if (format.starts_with("d:")) return fmt::format("DECIMAL({})", format.substr(2));
  for (const auto& [prefix, name] : kNameByPrefix) {
    if (format.starts_with(prefix)) return std::string(name);
  }
  for (i64 child = 0; child < values.n_children && levels < kMostTypeLevels; ++child) {
    if (!arrow_type_of(*values.children[child], levels + 1))
      return unsupported_name(*values.children[child], levels + 1);
  }
  if (format.starts_with('+') && values.n_children == 0) return format == "+s" ? "STRUCT" : "LIST";
  if (format.starts_with('+')) return fmt::format("of more than {} levels", kMostTypeLevels);
  return fmt::format("Arrow format '{}'", format);
}

}  // namespace

std::optional<ArrowType> arrow_type_of(const ArrowSchema& column, int levels) {
  std::optional<ArrowType> stored = value_type(column, levels);
  if (column.dictionary == nullptr) return stored;
  std::optional<ArrowType> values = value_type(*column.dictionary, levels);
  if (!stored || !stored->type.is_integer() || !values ||
      column.dictionary->dictionary != nullptr) {
    return std::nullopt;
  }
  values->index_layout = stored->layout;
  const std::string_view labels = metadata_value(column, kEnumLabelsKey);
  if (!labels.empty() && values->type == TypeId::Text) values->type = enum_of_labels(labels);
  return values;
}

Schema schema_of(const ArrowSchema& batch) {
  if (std::string_view(batch.format) != "+s") {
    fail(ErrorKind::Unsupported, "the Arrow stream holds a single array, not a table");
  }
  Schema schema;
  for (i64 index = 0; index < batch.n_children; ++index) {
    const ArrowSchema& column = *batch.children[index];
    const bool named = column.name != nullptr && *column.name != '\0';
    Field field{.name = named ? column.name : fmt::format("v{}", index)};
    if (const std::optional<ArrowType> type = arrow_type_of(column)) {
      field.type = type->type;
    } else {
      field.unsupported = unsupported_name(column);
    }
    schema.push_back(std::move(field));
  }
  make_names_distinct(schema);
  return schema;
}

std::string format_of(Type type) {
  if (type.id == TypeId::HugeInt) type = Type::decimal(kMostDigits, 0);
  if (type.id == TypeId::Null) type = TypeId::Integer;
  if (type.id == TypeId::Uuid || type.id == TypeId::Json) type = TypeId::Text;
  if (type.id == TypeId::Decimal) return fmt::format("d:{},{}", type.precision, type.scale);
  const auto exported = [type](const KnownFormat& known) { return known.type.type.id == type.id; };
  return std::string(std::ranges::find_if(kKnownFormats, exported)->format);
}

}  // namespace sluice::io
