#include <algorithm>

#include "cpu/group_buffers.h"
#include "cpu/group_table.h"
#include "cpu/repeats.h"

namespace sluice::cpu {
namespace {

// Rows of one key in a row would each wait for the previous one's store. Neighbouring rows use
// different copies of a small table instead, while the copies fit the L1 cache.
constexpr u32 kMostCopies = 8;
constexpr size_t kCopiedBytes = 16 << 10;
// From this long, a run of one key is totalled before it touches the table.
constexpr u32 kLongRun = 48;
// Merging this many words of each table is worth a thread.
constexpr u32 kPartWords = 8192;

class DirectTable final : public GroupTable {
 public:
  DirectTable(const StateLayout& layout, u32 slots)
      : layout_(layout),
        addends_(layout),
        repeats_(layout),
        slots_(slots),
        words_(static_cast<u32>(layout.size())) {
    const size_t bytes = size_t{slots} * words_ * sizeof(u64);
    while (slots > 1 && copies_ < kMostCopies && 2 * copies_ * bytes <= kCopiedBytes) copies_ *= 2;
    for (u32 i = 0; i < copy_offsets_.size(); ++i) copy_offsets_[i] = i % copies_ * words_;
    for (u32 i = 0; i < spare_offsets_.size(); ++i)
      spare_offsets_[i] = ((slots * copies_) + (i % kMostCopies)) * words_;
    states_.assign(((size_t{slots} * copies_) + kMostCopies) * words_, 0);
    if (GroupBuffers::pays(layout, slots))
      buffers_ =
          std::make_unique<GroupBuffers>(layout, slots, states_.data(), size_t{copies_} * words_);
  }

  [[nodiscard]] bool keeps_rows() const override { return buffers_ != nullptr; }
  void seal() override { buffers_->flush_all(); }

  void add(const RowCodes& rows) override {
    if (slots_ == 1) return addends_.total(rows, states_.data());
    if (keys_.empty()) keys_ = pointers_to(rows.keys);
    const u32* const slots = slots_of(layout_.program.keys, keys_, rows.count, slots_of_rows_);
    if (buffers_) return buffers_->add(rows, slots);
    addends_.compute(rows);
    if (const u32 runs = repeats_.find_runs(slots, rows.count, kLongRun)) {
      repeats_.total_runs(slots, runs, addends_, [this](u32 slot, const u64* state) {
        layout_.merge(state_of(slot), state);
      });
      return;
    }
    // A key that has much of a batch gets spare copies for as long as the batch lasts.
    simd::append_digit(slots, copies_ * words_, copy_offsets_.data(), rows.count, offsets_.data());
    const std::optional<u32> hot =
        copies_ < kMostCopies ? Repeats::hot_slot(slots, rows.count) : std::nullopt;
    if (hot) simd::replace_where(slots, *hot, spare_offsets_.data(), rows.count, offsets_.data());
    addends_.scatter(states_.data(), offsets_.data(), rows.count);
    if (!hot) return;
    for (u32 copy = 0; copy < kMostCopies; ++copy) {
      u64* const spare = &states_[spare_offsets_[copy]];
      layout_.merge(state_of(*hot), spare);
      std::fill_n(spare, words_, 0);
    }
  }

  [[nodiscard]] physical::GroupParts merge(std::vector<GroupTable*> tables) const override {
    const u32 each = ceil_div(kPartWords, words_);
    const auto make = [this, each, tables = std::move(tables)](size_t part, const auto& emit) {
      const auto first = static_cast<u32>(part * each);
      emit_slots(layout_, totals_of(tables, first, std::min(each, slots_ - first)), first, emit);
    };
    return {ceil_div(slots_, each), make};
  }

 private:
  [[nodiscard]] u64* state_of(u32 slot) { return &states_[size_t{slot} * copies_ * words_]; }

  [[nodiscard]] Buffer<u64> totals_of(std::span<GroupTable* const> tables, u32 first,
                                      u32 count) const {
    Buffer<u64> totals(size_t{count} * words_, 0);
    for (const GroupTable* table : tables) {
      const u64* state =
          &static_cast<const DirectTable*>(table)->states_[size_t{first} * copies_ * words_];
      for (size_t slot = 0; slot < count; ++slot) {
        for (u32 copy = 0; copy < copies_; ++copy, state += words_) {
          if (state[0] != 0) layout_.merge(&totals[slot * words_], state);
        }
      }
    }
    return totals;
  }

  const StateLayout& layout_;
  Addends addends_;
  Repeats repeats_;
  std::unique_ptr<GroupBuffers> buffers_;
  std::vector<const OperandCodes*> keys_;
  u32 slots_;
  u32 words_;
  u32 copies_ = 1;
  Buffer<u64> states_;  // By slot, then copy, then word. The spare copies follow.
  BatchArray<u32> copy_offsets_{};
  BatchArray<u32> spare_offsets_{};
  BatchArray<u32> slots_of_rows_{};
  BatchArray<u32> offsets_{};
};

}  // namespace

void emit_slots(const StateLayout& layout, std::span<const u64> states, u32 first_slot,
                const physical::GroupParts::Emit& emit) {
  const size_t words = layout.size();
  const size_t size = states.size() / words;
  for (size_t slot = 0; slot < size;) {
    const size_t room = std::min(physical::Groups::kSlice, size - slot);
    Buffer<u32> slots(room);
    Buffer<const u64*> records(room);
    size_t count = 0;
    for (; slot < size && count < room; ++slot) {
      slots[count] = first_slot + static_cast<u32>(slot);
      records[count] = &states[slot * words];
      count += *records[count] != 0 ? 1 : 0;
    }
    if (count == 0) return;
    slots.resize(count);
    records.resize(count);
    emit({count, layout.program.keys_of(std::move(slots)), layout.measures_of(records, 0)});
  }
}

std::unique_ptr<GroupTable> make_direct_table(const StateLayout& layout, u32 slots) {
  return std::make_unique<DirectTable>(layout, slots);
}

}  // namespace sluice::cpu
