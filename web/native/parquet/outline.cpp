#include "outline.h"

#include "storage/encode/encode.h"

namespace sluice::web {
namespace {

void append_pair(Vector& values, i128 first, i128 second) {
  values.append(Vector::of_integer(values.type(), first));
  values.append(Vector::of_integer(values.type(), second));
}

}  // namespace

TablePtr outline_of(const io::FileSet& set, Workers& workers) {
  const auto parts = static_cast<const io::PartedFile&>(*set.members()[0].file).parts();
  Schema schema = set.schema();
  const size_t columns = schema.size();
  schema.resize(2 * columns, {"", TypeId::Boolean});
  schema.push_back({"", TypeId::BigInt});
  Segment segment{static_cast<u32>(2 * parts.size()), std::vector<ColumnPtr>(schema.size())};
  for (size_t column = 0; column < columns; ++column) {
    if (!schema[column].unsupported.empty()) continue;
    Vector ends(schema[column].type, 0);
    Vector flags(TypeId::Boolean, 0);
    for (size_t part = 0; part < parts.size(); ++part) {
      const io::Bounds bounds = set.bounds(0, part, column);
      ends.append(bounds.ends.value_or(Vector::nulls(ends.type(), 2)));
      append_pair(flags, bounds.may_hold_null ? 1 : 0, bounds.may_hold_value ? 1 : 0);
    }
    segment.columns[column] = encode_column(ends, workers);
    segment.columns[columns + column] = encode_column(flags, workers);
  }
  Vector sizes(TypeId::BigInt, 0);
  for (const io::Part& part : parts) append_pair(sizes, part.rows, part.bytes);
  segment.columns.back() = encode_column(sizes, workers);
  return make_table(std::move(schema), {std::move(segment)});
}

}  // namespace sluice::web
