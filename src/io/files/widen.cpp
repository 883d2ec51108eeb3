#include "io/files/widen.h"

#include "base/error.h"
#include "storage/encode/encode.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

Type wider_integer(Type a, Type b) {
  for (const Type type :
       {a, b, Type(TypeId::SmallInt), Type(TypeId::Integer), Type(TypeId::BigInt)}) {
    if (type.range().contains(a.range()) && type.range().contains(b.range())) return type;
  }
  return TypeId::HugeInt;
}

int whole_digits(Type type) {
  int digits = 0;
  for (i128 rest = type.range().high; rest != 0; rest /= 10) ++digits;
  return digits - type.scale;
}

Type wider_decimal(Type a, Type b) {
  const int scale = std::max(a.scale, b.scale);
  return Type::decimal(std::min(kMostDigits, std::max(whole_digits(a), whole_digits(b)) + scale),
                       scale);
}

// Units in a day, or in 1.
i128 resolution(Type type) {
  return type.is_temporal() ? type.units_per_day() : power_of_ten(type.scale);
}

bool fits_double(i128 value) {
  u128 digits = magnitude(value);
  while (bits_in(digits) > 53 && digits % 2 == 0) digits /= 2;
  return bits_in(digits) <= 53;
}

Vector widen_values(Vector values, Type type) {
  if (values.type().id == TypeId::Null) return Vector::nulls(type, values.size());
  if (values.type().is_real()) {
    values.set_type(type);
    return values;
  }
  const i128 factor = resolution(type) / resolution(values.type());
  const Interval range = type.range();
  const Interval fitting = {range.low / factor, range.high / factor};
  Vector result = Vector::nulls(type, values.size());
  for (size_t row = 0; row < values.size(); ++row) {
    if (!values.valid(row)) continue;
    const i128 value = values.integer(row);
    if (type.is_real() ? !fits_double(value) : !fitting.contains({value, value})) {
      fail(ErrorKind::File, "other files make it {}, which cannot hold {}", type.name(),
           to_text(values, row));
    }
    if (type.is_real()) {
      result.values<double>()[row] = static_cast<double>(value);
    } else {
      result.set_integer(row, value * factor);
    }
    result.set_state(row, State::Valid);
  }
  return result;
}

}  // namespace

std::optional<Type> wider_type(Type a, Type b) {
  if (a == b || b.id == TypeId::Null) return a;
  if (a.id == TypeId::Null) return b;
  // A time without a zone may be any instant.
  if (a.id == TypeId::TimestampTz || b.id == TypeId::TimestampTz) return std::nullopt;
  if (a.is_temporal() && b.is_temporal()) return std::max(a.id, b.id);
  if (!a.is_numeric() || !b.is_numeric()) return std::nullopt;
  if (a.is_integer() && b.is_integer()) return wider_integer(a, b);
  if (!a.is_real() && !b.is_real()) return wider_decimal(a, b);
  if (a.id == TypeId::Decimal || b.id == TypeId::Decimal) return std::nullopt;
  return TypeId::Double;
}

ColumnPtr widen(const ColumnPtr& column, Type type, Workers& workers) {
  if (column->encoding().type == type) return column;
  constexpr u32 kRows = 8 * kRowGroupRows;
  std::vector<ColumnPtr> pieces(ceil_div(column->rows(), kRows));
  workers.for_each(pieces.size(), [&](size_t piece, unsigned) {
    const u32 first = static_cast<u32>(piece) * kRows;
    Vector values = column->decode(first, std::min(kRows, column->rows() - first));
    pieces[piece] = encode_column(widen_values(std::move(values), type), workers);
  });
  return concatenate(pieces, workers);
}

}  // namespace sluice::io
