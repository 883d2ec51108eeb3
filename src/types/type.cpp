#include "types/type.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "base/error.h"
#include "types/calendar.h"
#include "types/keywords.h"
#include "types/text_cursor.h"

namespace sluice {
namespace {

template <typename T>
constexpr Interval range_of() {
  return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

std::string nested_name(Type type) {
  std::string children;
  for (const auto& [name, child] : type.children()) {
    if (!children.empty()) children += ", ";
    if (type.id == TypeId::Struct && !name.empty()) children += spelled_name(name) + ' ';
    children += child.id == TypeId::Null ? "\"NULL\"" : child.name();
  }
  if (type.id == TypeId::List) return children + "[]";
  return fmt::format("{}({})", type.id == TypeId::Map ? "MAP" : "STRUCT", children);
}

std::string enum_name(Type type) {
  std::string labels;
  for (const TypeChild& label : type.children()) {
    labels += labels.empty() ? "'" : ", '";
    for (const char byte : label.name) labels.append(byte == '\'' ? 2 : 1, byte);
    labels += '\'';
  }
  return fmt::format("ENUM({})", labels);
}

}  // namespace

Type Type::decimal(int precision, int scale) {
  Type type(TypeId::Decimal);
  type.precision = static_cast<u8>(precision);
  type.scale = static_cast<u8>(scale);
  return type;
}

i64 Type::units_per_day() const {
  if (id == TypeId::Date) return 1;
  return id == TypeId::TimestampNs ? kNanosPerDay : kMicrosPerDay;
}

Interval Type::range() const {
  switch (id) {
    case TypeId::Null: return {0, 0};
    case TypeId::Boolean: return {0, 1};
    case TypeId::TinyInt: return range_of<std::int8_t>();
    case TypeId::SmallInt: return range_of<std::int16_t>();
    case TypeId::Integer:
    case TypeId::Date: return range_of<i32>();
    case TypeId::Time: return {0, kMicrosPerDay};
    case TypeId::Enum: return {0, static_cast<i128>(children().size()) - 1};
    case TypeId::Period:
    case TypeId::HugeInt: return {kMinI128, kMaxI128};
    case TypeId::UTinyInt: return range_of<u8>();
    case TypeId::USmallInt: return range_of<u16>();
    case TypeId::UInteger: return range_of<u32>();
    case TypeId::UBigInt: return range_of<u64>();
    case TypeId::Decimal: return {1 - power_of_ten(precision), power_of_ten(precision) - 1};
    default: return is_bytes() ? Interval{kMinI128, kMaxI128} : range_of<i64>();
  }
}

std::string Type::name() const {
  static constexpr std::array kNames = {"NULL",
                                        "BOOLEAN",
                                        "TINYINT",
                                        "SMALLINT",
                                        "INTEGER",
                                        "BIGINT",
                                        "HUGEINT",
                                        "UTINYINT",
                                        "USMALLINT",
                                        "UINTEGER",
                                        "UBIGINT",
                                        "FLOAT",
                                        "DOUBLE",
                                        "DECIMAL",
                                        "DATE",
                                        "TIMESTAMP",
                                        "TIMESTAMP_NS",
                                        "VARCHAR",
                                        "TIMESTAMP WITH TIME ZONE",
                                        "INTERVAL",
                                        "INTERVAL",
                                        "TIME",
                                        "ENUM",
                                        "BLOB",
                                        "UUID",
                                        "JSON"};
  if (id == TypeId::Decimal) return fmt::format("DECIMAL({},{})", precision, scale);
  if (id == TypeId::Enum && levels != 0) return enum_name(*this);
  if (is_nested()) return nested_name(*this);
  return kNames[static_cast<size_t>(id)];
}

std::optional<Type> type_named(std::string_view name) {
  std::vector<Type> types;
  for (int id = 1; id < static_cast<int>(TypeId::List); ++id) {
    const auto own = static_cast<TypeId>(id);
    if (own != TypeId::Decimal && own != TypeId::Enum) types.emplace_back(own);
  }
  for (int precision = 1; precision <= kMostDigits && name.ends_with(')'); ++precision) {
    for (int scale = 0; scale <= precision; ++scale)
      types.push_back(Type::decimal(precision, scale));
  }
  const auto found = std::ranges::find_if(
      types, [&](Type type) { return equal_ignoring_case(type.name(), name); });
  return found == types.end() ? std::nullopt : std::optional(*found);
}

std::string explain_unsupported(const Field& field) {
  if (field.origin && !field.origin->doubt.empty()) return field.origin->doubt;
  return fmt::format("column \"{}\" has the type {}, which is not supported", field.name,
                     field.unsupported);
}

std::string explain_column_limit() {
  return fmt::format("there are more columns than the limit of {}", kMostColumns);
}

void require_few_columns(size_t columns) {
  if (columns > kMostColumns) fail(ErrorKind::Unsupported, "{}", explain_column_limit());
}

}  // namespace sluice
