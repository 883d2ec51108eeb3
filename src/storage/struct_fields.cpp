#include "storage/struct_fields.h"

#include <algorithm>

#include "storage/encode/column_builder.h"
#include "types/packed.h"

namespace sluice {

StructFields::StructFields(const Schema& schema) : own_(&schema) {
  for (size_t column = 0; column < schema.size(); ++column) {
    if (schema[column].type.id != TypeId::Struct || !schema[column].unsupported.empty()) continue;
    if (all_.empty()) all_ = schema;
    add(schema[column], {column});
  }
}

void StructFields::add(const Field& field, const StructField& place) {
  if (field.type.id != TypeId::Struct) {
    all_.push_back(field);
    fields_.push_back(place);
    return;
  }
  StructField inner = place;
  inner.path.push_back(0);
  for (const auto& [name, type] : field.type.children()) {
    add({field.name + '.' + name, type}, inner);
    ++inner.path.back();
  }
}

size_t StructFields::column_of(const StructField& field) const {
  return own_->size() + static_cast<size_t>(std::ranges::find(fields_, field) - fields_.begin());
}

ColumnPtr encode_field(const Column& structs, std::span<const size_t> path, Workers& workers) {
  constexpr u32 kPartRows = 4 * kRowGroupRows;
  Type type = structs.encoding().type;
  for (const size_t place : path) type = type.children()[place].type;
  std::vector<u32> sizes;
  for (u32 first = 0; first < structs.rows(); first += kPartRows)
    sizes.push_back(std::min(kPartRows, structs.rows() - first));
  const auto builder = make_column_builder(type, sizes, workers);
  workers.for_each(sizes.size(), [&](size_t part, unsigned thread) {
    const Vector wholes = structs.decode(static_cast<u32>(part) * kPartRows, sizes[part]);
    Vector values(type, wholes.size());
    for (size_t row = 0; row < values.size(); ++row) {
      std::string_view items = wholes.valid(row) ? wholes.values<std::string_view>()[row] : "";
      for (const size_t place : path.first(path.size() - 1)) {
        const packed::Item inner = packed::item_at(items, place);
        items = inner == packed::kNull ? "" : packed::items_in(inner);
      }
      packed::unpack(packed::item_at(items, path.back()), values, row);
    }
    builder->add({part, thread}, values);
  });
  return builder->finish();
}

}  // namespace sluice
