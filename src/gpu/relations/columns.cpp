#include "gpu/relations/columns.h"

#include "physical/refusal.h"

namespace sluice::gpu {
namespace {

ColumnPtr column_of_map(DeviceCodes::Kind kind, Encoding encoding, RowMap map, u32 rows) {
  auto codes = std::make_shared<DeviceCodes>();
  codes->kind = kind;
  codes->map = std::move(map);
  return std::make_shared<Column>(std::move(encoding), rows, ExponentRange{}, codes, nullptr);
}

}  // namespace

HeapArray own_codes(const Column& column) {
  const DeviceCodes* const codes = DeviceCodes::of(column);
  return codes != nullptr && codes->map == RowMap() ? codes->codes : nullptr;
}

ColumnPtr HeapColumn::with_rows(u32 rows) const {
  auto own = std::make_shared<DeviceCodes>();
  own->codes = codes;
  own->is_wide = code_words(encoding) == 2;
  return std::make_shared<Column>(encoding, rows, exponents, own, like);
}

ColumnPtr mapped_column(const ColumnPtr& column, RowMap map, u32 rows, bool pads) {
  Encoding encoding = column->encoding();
  if (pads && !make_nullable(encoding))
    throw physical::Refusal{physical::Guard::Precision, "a column has no code left for NULL"};
  auto codes = std::make_shared<DeviceCodes>();
  codes->kind = pads ? DeviceCodes::Kind::Padded : DeviceCodes::Kind::Stored;
  codes->codes = own_codes(*column);
  codes->is_wide = DeviceCodes::of(*column)->is_wide;
  codes->map = std::move(map);
  return std::make_shared<Column>(std::move(encoding), rows, column->exponents(), codes, column);
}

ColumnPtr entry_column(RowMap map, u32 rows) {
  return column_of_map(DeviceCodes::Kind::Entry, {.type = TypeId::BigInt, .max_code = kNoEntry},
                       std::move(map), rows);
}

ColumnPtr has_entry_column(RowMap map, u32 rows) {
  return column_of_map(DeviceCodes::Kind::HasEntry, {.type = TypeId::Boolean, .max_code = 1},
                       std::move(map), rows);
}

ColumnPtr flag_column(HeapArray flags, u32 rows) {
  const HeapColumn column{.encoding = {.type = TypeId::Boolean, .max_code = 1},
                          .codes = std::move(flags)};
  return column.with_rows(rows);
}

bool make_nullable(Encoding& encoding) {
  if (!encoding.null_code && encoding.max_code != ~u64{0})
    encoding.null_code = encoding.max_code + 1;
  return encoding.null_code.has_value();
}

}  // namespace sluice::gpu
