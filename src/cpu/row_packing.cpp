#include "cpu/row_packing.h"

#include "cpu/cpu.h"

namespace sluice::cpu {

using physical::MeasureKind;

RowPacking::RowPacking(const physical::GroupProgram& program)
    : program_(program),
      slots_(program.slots(kMostPartitionedSlots)),
      items_(items_of(program, slots_)),
      key_(packing_of(Item::Kind::Key)),
      all_(packing_of(Item::Kind::Condition)) {
  for (const physical::KeyField& field : key_.fields) {
    if (field.word + 1 == key_.words) last_mask_ |= field.mask() << field.to;
  }
}

std::vector<RowPacking::Item> RowPacking::items_of(const physical::GroupProgram& program,
                                                   std::optional<u32> slots) {
  using Kind = Item::Kind;
  // Even a code that is always 0 takes a bit, so that unpacking writes it.
  const auto bits_for = [](u64 last) { return std::max(bits_in(last), 1); };
  std::vector<Item> items;
  if (slots) items.push_back({Kind::Slot, 0, bits_for(*slots - 1)});
  for (size_t key = 0; !slots && key < program.keys.size(); ++key)
    items.push_back({Kind::Key, key, bits_for(program.keys[key].encoding.last_code())});

  std::vector<bool> needs_code(program.operands.size());
  size_t conditions = program.conditions.size();
  for (const physical::Measure& measure : program.measures) {
    if (measure.kind == MeasureKind::Distinct) ++conditions;
    if (measure.kind == MeasureKind::Distinct || !measure.operand) continue;
    needs_code[*measure.operand] = needs_code[measure.second.value_or(*measure.operand)] = true;
  }
  for (size_t index = 0; index < needs_code.size(); ++index) {
    const physical::Operand& operand = program.operands[index];
    if (!needs_code[index]) continue;
    items.push_back({Kind::Operand, index, bits_for(operand.encoding.max_code)});
    if (operand.bounds.nullable) items.push_back({Kind::Null, index, 1});
  }
  for (size_t index = 0; index < conditions; ++index) items.push_back({Kind::Condition, index, 1});
  return items;
}

physical::KeyPacking RowPacking::packing_of(Item::Kind last) const {
  std::vector<int> bits;
  for (const Item& item : items_) {
    if (item.kind <= last) bits.push_back(item.bits);
  }
  return {bits, 64};
}

void RowPacking::pack(const RowCodes& rows, PackedRows& out) const {
  using Kind = Item::Kind;
  BatchArray<u32> scratch;
  for (const physical::KeyField& field : all_.fields) {
    const auto deposit = [&](const auto* codes) {
      simd::deposit(codes, rows.count, field, out[field.word].data());
    };
    const size_t index = items_[field.key].index;
    switch (items_[field.key].kind) {
      case Kind::Slot:
        deposit(slots_of(program_.keys, pointers_to(rows.keys), rows.count, scratch));
        break;
      case Kind::Key: rows.keys[index].visit(deposit); break;
      case Kind::Operand: rows.operands[index].visit(deposit); break;
      case Kind::Condition: deposit(rows.conditions[index].data()); break;
      case Kind::Null:
        std::ranges::transform(std::span(rows.operands[index].states).first(rows.count),
                               scratch.begin(), [](State state) { return state != State::Valid; });
        deposit(scratch.data());
    }
  }
}

void RowPacking::unpack(const PackedRows& packed, u32 count, RowCodes& out) const {
  using Kind = Item::Kind;
  out.count = count;
  for (const physical::KeyField& field : std::span(all_.fields).subspan(key_.fields.size())) {
    const u64* const words = packed[field.word].data();
    const auto [kind, index, bits] = items_[field.key];
    if (kind == Kind::Condition) {
      std::transform(words, words + count, out.conditions[index].begin(),
                     [to = field.to](u64 word) { return -static_cast<u32>((word >> to) & 1); });
    } else if (kind == Kind::Null) {
      static_assert(State{0} == State::Valid && State{1} == State::Null);
      std::transform(words, words + count, out.operands[index].states.begin(),
                     [to = field.to](u64 word) { return static_cast<State>((word >> to) & 1); });
    } else {
      OperandCodes& codes = out.operands[index];
      codes.wide = bits > 32;
      codes.wide ? simd::extract(words, count, field, codes.wide_codes.data())
                 : simd::extract(words, count, field, codes.narrow_codes.data());
    }
  }
}

std::vector<Buffer<u64>> RowPacking::keys_of(std::span<const u64* const> records) const {
  if (!slots_) return key_.unpack<u64>(records);
  Buffer<u32> slots(records.size());
  std::ranges::transform(records, slots.begin(),
                         [](const u64* record) { return static_cast<u32>(*record); });
  return program_.keys_of(std::move(slots));
}

}  // namespace sluice::cpu
