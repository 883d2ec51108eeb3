#include "physical/merge/wire.h"

#include <algorithm>

#include "base/error.h"

namespace sluice::physical {
namespace {

Type carrier_of(Type type) {
  if (type.id == TypeId::Text) return type;
  if (type.is_bytes()) return TypeId::Blob;
  return type.is_real() ? TypeId::Double : TypeId::BigInt;
}

Vector half_of(const Vector& wide, int shift) {
  Vector half(TypeId::BigInt, wide.size());
  std::ranges::transform(wide.values<i128>(), half.values<i64>().begin(),
                         [shift](i128 value) { return static_cast<i64>(value >> shift); });
  if (!wide.states().empty()) std::ranges::copy(wide.states(), half.writable_states().begin());
  return half;
}

}  // namespace

void Wire::add(const std::string& name, Vector values) {
  if (values.type().storage() == Storage::Wide) {
    add(name + ".high", half_of(values, 64));
    values = half_of(values, 0);
  }
  values.set_type(carrier_of(values.type()));
  schema.push_back({name, values.type()});
  batch.columns.push_back(std::move(values));
}

bool Wire::has(std::string_view name) const {
  return std::ranges::find(schema, name, &Field::name) != schema.end();
}

Vector Wire::get(const std::string& name, Type type) const {
  const auto field = std::ranges::find(schema, name, &Field::name);
  if (field == schema.end() || field->type != carrier_of(type))
    fail(ErrorKind::Data, "a partial result lacks its column \"{}\"", name);
  Vector values = batch.columns[field - schema.begin()];
  if (type.storage() != Storage::Wide) {
    values.set_type(type);
    return values;
  }
  const Vector highs = get(name + ".high", TypeId::BigInt);
  Vector wide(type, values.size());
  std::ranges::transform(
      highs.values<i64>(), values.values<i64>(), wide.values<i128>().begin(),
      [](i64 high, i64 low) { return (i128{high} << 64) | static_cast<u64>(low); });
  if (!values.states().empty()) std::ranges::copy(values.states(), wide.writable_states().begin());
  return wide;
}

}  // namespace sluice::physical
