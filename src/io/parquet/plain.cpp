#include "io/parquet/plain.h"

#include "base/vectorised.h"
#include "io/failures.h"
#include "io/half_float.h"
#include "types/blob_text.h"
#include "types/calendar.h"
#include "types/infinite_time.h"
#include "types/period.h"

namespace sluice::io::parquet {
namespace {

template <typename T, typename Read>
void read_each(std::span<T> out, const char* bytes, size_t size, Read read) {
  for (size_t row = 0; row < out.size(); ++row) out[row] = read(bytes + (row * size));
}

// `Meant` may be narrower than what is stored, or differ from it in sign.
template <typename Stored, typename Meant = Stored, typename T>
void read_as(std::span<T> out, const char* bytes) {
  vectorised([=] {
    read_each(out, bytes, sizeof(Stored), [](const char* place) {
      return static_cast<T>(static_cast<Meant>(load<Stored>(place)));
    });
  });
}

// Spark adds the Julian epoch in wrapping arithmetic, so the same arithmetic takes it off.
i64 microseconds_of_int96(const char* place) {
  constexpr i64 kJulianDayOf1970 = 2'440'588;
  const auto days = static_cast<u64>(load<i32>(place + sizeof(i64)) - kJulianDayOf1970);
  return static_cast<i64>((days * kMicrosPerDay) +
                          static_cast<u64>(load<i64>(place) / kNanosPerMicro));
}

// Months, days and milliseconds. The format has no signs, but DuckDB reads them in the first two.
i128 period_at(const char* place) {
  const i128 micros =
      (i128{load<i32>(place + 4)} * kMicrosPerDay) + (i128{load<u32>(place + 8)} * 1000);
  if (micros != static_cast<i64>(micros)) fail_out_of_range(TypeId::Interval);
  return period_of({load<i32>(place), static_cast<i64>(micros)});
}

// The most significant byte comes first.
i128 decimal_of(std::string_view bytes, Type type) {
  if (bytes.empty()) fail_as_damaged("a decimal has no bytes");
  i128 value = static_cast<i128>(static_cast<u8>(bytes.front()) ^ 0x80U) - 0x80;
  for (const char byte : bytes.substr(1)) {
    if (value > (kMaxI128 >> 8) || value < (kMinI128 >> 8)) fail_out_of_range(type);
    value = (value * 256) + static_cast<u8>(byte);
  }
  return value;
}

// Decimals and milliseconds can hold values that their SQL type cannot.
template <typename T>
void read_checked(const Leaf& leaf, Cursor& cursor, std::span<T> out) {
  const Interval range = leaf.type.range();
  const auto fill = [&](auto next) {
    for (T& slot : out) {
      const i128 value = next();
      if (value < range.low || value > range.high) fail_out_of_range(leaf.type);
      slot = static_cast<T>(value);
    }
  };
  if (leaf.physical == Physical::Int32) {
    fill([&] { return i128{cursor.fixed<i32>()} * leaf.multiplier; });
  } else if (leaf.physical == Physical::Int64) {
    fill([&, is_time = leaf.type.is_temporal()]() -> i128 {
      const auto stored = cursor.fixed<i64>();
      if (is_time && is_infinite(stored, leaf.type)) return stored;
      return leaf.divisor != 1 ? stored / leaf.divisor : i128{stored} * leaf.multiplier;
    });
  } else {
    fill([&] {
      return decimal_of(cursor.bytes(leaf.size != 0 ? leaf.size : cursor.fixed<u32>()), leaf.type);
    });
  }
}

// The usual decimals, which are stored as integers and need no scaling.
void read_small_decimals(const Leaf& leaf, Cursor& cursor, std::span<i64> out) {
  const char* const bytes = cursor.bytes(u64{leaf.size} * out.size()).data();
  leaf.physical == Physical::Int32 ? read_as<i32>(out, bytes) : read_as<i64>(out, bytes);
  const auto is_outside = [most = static_cast<i64>(leaf.type.range().high)](i64 value) {
    return static_cast<u64>(value < -most) | static_cast<u64>(value > most);
  };
  if (union_of(out.size(), is_outside, out.data()) != 0) fail_out_of_range(leaf.type);
}

template <typename T>
void read_values(const Leaf& leaf, Cursor& cursor, std::span<T> out) {
  if constexpr (std::is_same_v<T, i64>) {
    const bool is_integer = leaf.physical == Physical::Int32 || leaf.physical == Physical::Int64;
    if (leaf.type.id == TypeId::Decimal && is_integer && leaf.multiplier == leaf.divisor)
      return read_small_decimals(leaf, cursor, out);
  }
  if (leaf.type.id == TypeId::Decimal || leaf.type.id == TypeId::Time ||
      leaf.multiplier != leaf.divisor) {
    return read_checked(leaf, cursor, out);
  }
  const char* const bytes = cursor.bytes(u64{leaf.size} * out.size()).data();
  if (leaf.physical == Physical::Int96) return read_each(out, bytes, 12, microseconds_of_int96);
  if constexpr (std::is_same_v<T, i128>) {
    if (leaf.type.id == TypeId::Period) return read_each(out, bytes, 12, period_at);
  }
  switch (leaf.type.id) {
    case TypeId::Boolean: return read_as<u8, bool>(out, bytes);
    case TypeId::TinyInt: return read_as<i32, std::int8_t>(out, bytes);
    case TypeId::SmallInt: return read_as<i32, std::int16_t>(out, bytes);
    case TypeId::UTinyInt: return read_as<i32, u8>(out, bytes);
    case TypeId::USmallInt: return read_as<i32, u16>(out, bytes);
    case TypeId::UInteger: return read_as<u32>(out, bytes);
    case TypeId::UBigInt: return read_as<u64>(out, bytes);
    case TypeId::Integer:
    case TypeId::Date: return read_as<i32>(out, bytes);
    default: return read_as<i64>(out, bytes);
  }
}

void read_values(const Leaf& leaf, Cursor& cursor, std::span<double> out) {
  const char* const bytes = cursor.bytes(u64{leaf.size} * out.size()).data();
  if (leaf.physical == Physical::Double) return read_as<double>(out, bytes);
  if (leaf.physical == Physical::Float) return read_as<float>(out, bytes);
  read_each(out, bytes, 2, [](const char* place) { return half_to_double(load<u16>(place)); });
}

void read_values(const Leaf& leaf, Cursor& cursor, std::span<std::string_view> out) {
  if (leaf.size != 0) {
    for (std::string_view& bytes : out) bytes = cursor.bytes(leaf.size);
    return;
  }
  Cursor own = cursor;  // It can stay in registers.
  for (std::string_view& text : out) text = own.bytes(own.fixed<u32>());
  cursor = own;
}

}  // namespace

Vector read_plain(const Leaf& leaf, Cursor& cursor, size_t count) {
  if (count > cursor.rest().size()) fail_as_damaged("a page has too few values");
  Vector values(leaf.type, count);
  with_storage(leaf.type.storage(),
               [&]<typename T>(T) { read_values(leaf, cursor, values.values<T>()); });
  if (leaf.type.id == TypeId::Uuid) {
    for (std::string_view& bytes : values.values<std::string_view>())
      bytes = values.store(uuid_of_bytes(bytes));
  }
  return values;
}

}  // namespace sluice::io::parquet
