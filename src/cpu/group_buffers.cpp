#include "cpu/group_buffers.h"

namespace sluice::cpu {
namespace {

constexpr u32 kEnoughRows = 512;
// So that another batch fits, and the slots' places fall in different sets of the cache.
constexpr u32 kSlotRows = kEnoughRows + kBatchRows + 24;

}  // namespace

bool GroupBuffers::pays(const StateLayout& layout, u32 slots) {
  constexpr u32 kMostSlots = 64;
  const physical::GroupProgram& program = layout.program;
  const size_t arrays = program.operands.size() + program.conditions.size();
  return slots > 1 && slots <= kMostSlots && program.scan.rows_read() >= 16 * slots * kEnoughRows &&
         arrays <= 8 && layout.size() >= 4 * (arrays + 1) &&
         std::ranges::any_of(program.measures, &physical::Measure::is_float_sum);
}

GroupBuffers::GroupBuffers(const StateLayout& layout, u32 slots, u64* states, size_t stride)
    : layout_(layout),
      states_(states),
      stride_(stride),
      addends_(layout),
      rows_(layout.program),
      next_(slots) {
  for (u32 slot = 0; slot < slots; ++slot) next_[slot] = slot * kSlotRows;
}

template <typename Rows, typename Body>
void GroupBuffers::for_arrays(Rows& rows, Body body) {
  size_t array = 0;
  const auto visit = [&]<typename T>(T* items) {
    if (array == buffers_.size()) buffers_.emplace_back(next_.size() * kSlotRows);
    body(items, reinterpret_cast<std::remove_const_t<T>*>(buffers_[array++].data()));
  };
  for (size_t index = 0; auto& codes : rows.operands) {
    codes.wide ? visit(codes.wide_codes.data()) : visit(codes.narrow_codes.data());
    if (layout_.program.operands[index++].bounds.nullable) visit(codes.states.data());
  }
  for (auto& condition : rows.conditions) visit(condition.data());
}

void GroupBuffers::add(const RowCodes& rows, const u32* slots) {
  const u32 count = rows.count;
  u32* const next = next_.data();
  u32* const places = places_.data();
  for (size_t first = 0; first < count; first += ReadAhead::kStepRows) {
    if (rows.ahead != nullptr) rows.ahead->step();
    const size_t end = std::min<size_t>(first + ReadAhead::kStepRows, count);
    for (size_t row = first; row < end; ++row) places[row] = next[slots[row]]++;
  }
  for_arrays(rows, [=](const auto* items, auto* own) {
    for (u32 row = 0; row < count; ++row) own[places[row]] = items[row];
  });
  for (size_t index = 0; index < rows.operands.size(); ++index)
    rows_.operands[index].wide = rows.operands[index].wide;
  for (u32 slot = 0; slot < next_.size(); ++slot) {
    if (next[slot] >= (slot * kSlotRows) + kEnoughRows) flush(slot);
  }
}

void GroupBuffers::flush(u32 slot) {
  const u32 end = std::exchange(next_[slot], slot * kSlotRows);
  for (u32 first = next_[slot]; first < end; first += kBatchRows) {
    rows_.count = std::min(kBatchRows, end - first);
    for_arrays(rows_,
               [&](auto* items, const auto* own) { std::copy_n(own + first, rows_.count, items); });
    addends_.total(rows_, states_ + (slot * stride_));
  }
}

void GroupBuffers::flush_all() {
  for (u32 slot = 0; slot < next_.size(); ++slot) flush(slot);
}

}  // namespace sluice::cpu
