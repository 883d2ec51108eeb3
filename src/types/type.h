#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/integers.h"

namespace sluice {

enum class TypeId : u8 {
  Null,  // An untyped NULL literal.
  Boolean,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  HugeInt,
  UTinyInt,
  USmallInt,
  UInteger,
  UBigInt,
  Float,
  Double,
  Decimal,
  Date,         // Days since 1970-01-01.
  Timestamp,    // Microseconds since 1970-01-01.
  TimestampNs,  // Nanoseconds since 1970-01-01.
  Text,
  TimestampTz,  // Microseconds since 1970-01-01 in UTC.
  Interval,     // Microseconds.
  Period,       // An INTERVAL that may have months, as period.h lays it out.
  Time,         // Microseconds since midnight.
  Enum,         // A label's place among the type's children, which have only names.
  // The rest are held as bytes, as text is, and sort as those do.
  Blob,
  Uuid,  // Its text, in lower case.
  Json,
  // These have children, which packed.h lays out.
  List,
  Struct,
  Map,
};

// How the host holds a type's values: as i64, i128, double or std::string_view.
// A FLOAT is a double that a float can represent; a decimal is its unscaled integer.
enum class Storage : u8 { Narrow, Wide, Real, Text };

// An inclusive range of integers.
struct Interval {
  i128 low = 0;
  i128 high = 0;

  [[nodiscard]] bool contains(const Interval& other) const {
    return low <= other.low && other.high <= high;
  }
};

inline constexpr int kMostDigits = 38;  // Of a decimal.

inline constexpr int kMostTypeLevels = 100;

struct TypeChild;

// A nested type's children are interned, so any type is copied and compared as eight bytes.
struct Type {
  TypeId id = TypeId::Null;
  u8 precision = 0;  // Decimals only.
  u8 scale = 0;
  u8 levels = 0;        // Of nesting.
  u32 children_id = 0;  // It means nothing to another process.

  constexpr Type() = default;
  constexpr Type(TypeId type_id) : id(type_id) {}  // NOLINT(google-explicit-constructor)
  static Type decimal(int precision, int scale);
  // These throw past `kMostTypeLevels`.
  static Type list(Type element);
  static Type map(Type key, Type value);
  // One of the same kind as `like`, with these children.
  static Type nested_like(Type like, std::span<const TypeChild> children);
  // Also throws unless it has fields, and their names are all different or all empty.
  static Type structure(std::span<const TypeChild> fields);

  // Throws unless it has labels, and they are all different.
  static Type enumeration(std::span<const std::string> labels);

  bool operator==(const Type&) const = default;

  [[nodiscard]] bool is_integer() const { return id >= TypeId::TinyInt && id <= TypeId::UBigInt; }
  [[nodiscard]] bool is_unsigned() const { return id >= TypeId::UTinyInt && id <= TypeId::UBigInt; }
  [[nodiscard]] bool is_real() const { return id == TypeId::Float || id == TypeId::Double; }
  [[nodiscard]] bool is_numeric() const { return id >= TypeId::TinyInt && id <= TypeId::Decimal; }
  // A moment, which an INTERVAL is not.
  [[nodiscard]] bool is_temporal() const {
    return (id >= TypeId::Date && id <= TypeId::TimestampNs) || id == TypeId::TimestampTz;
  }
  [[nodiscard]] bool is_nested() const { return id >= TypeId::List; }
  // Whether its storage is Text.
  [[nodiscard]] bool is_bytes() const { return id == TypeId::Text || id >= TypeId::Blob; }
  // A list's element, a map's "key" and "value", or a struct's fields. They are never freed.
  [[nodiscard]] std::span<const TypeChild> children() const;
  // Of a list's items. Those of a map are structs of a key and a value.
  [[nodiscard]] Type element() const;
  // The place of a struct's field, whose name may be in any case.
  [[nodiscard]] std::optional<size_t> find_field(std::string_view name) const;
  // The place of an ENUM's label.
  [[nodiscard]] std::optional<size_t> find_label(std::string_view label) const;
  // With another type for each that is not nested, at any depth.
  [[nodiscard]] Type with_leaves(const std::function<Type(Type)>& replace) const;
  // Of a temporal type.
  [[nodiscard]] i64 units_per_day() const;

  [[nodiscard]] Storage storage() const {
    if (is_real()) return Storage::Real;
    if (is_bytes()) return Storage::Text;
    const bool wide =
        id == TypeId::HugeInt || id == TypeId::UBigInt || id == TypeId::Period || precision > 18;
    return wide ? Storage::Wide : Storage::Narrow;
  }
  // The values that a Narrow or Wide type can hold. No integer bounds one that is held as bytes.
  [[nodiscard]] Interval range() const;
  // As DuckDB spells it: "VARCHAR", "DECIMAL(9,2)", "STRUCT(a INTEGER[])".
  [[nodiscard]] std::string name() const;
};

struct TypeChild {
  std::string name;
  Type type;
};

// The inverse of `Type::name`, in any case, for a type that is not nested.
[[nodiscard]] std::optional<Type> type_named(std::string_view name);

// What a query must know of a column that a reader made of files.
struct ColumnOrigin {
  // Set if its text has two readings, or if it cannot be read. It names the option that helps.
  std::string doubt;
  // Of dates and times: the format that they were written in, if they all have the same.
  std::string format;
  bool is_iso = false;
};
using OriginPtr = std::shared_ptr<const ColumnOrigin>;

struct Field {
  std::string name;
  Type type;
  // The name of a file's type that Sluice cannot read. Only queries that use the column fail.
  std::string unsupported;
  OriginPtr origin;
};

[[nodiscard]] std::string explain_unsupported(const Field& field);

using Schema = std::vector<Field>;

// Of a table or a result.
inline constexpr size_t kMostColumns = 20'000;
[[nodiscard]] std::string explain_column_limit();
void require_few_columns(size_t columns);

}  // namespace sluice
