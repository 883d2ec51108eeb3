// A group's measures as 32-bit words. A sum is limbs with carries, so it is exact with 32-bit
// atomics alone. A minimum is the maximum of complemented codes, so every record starts as zeros,
// and a row that a measure leaves out adds zeros.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/kernels/kernel_writer.h"
#include "physical/groups.h"

namespace sluice::gpu {

struct Cell {
  enum class Combine : u8 {
    Add,
    Or,
    Max,
    WideMax,     // Of one aligned 64-bit word.
    TopWordMax,  // The same without 64-bit atomics. A second scan finds the low word.
  };

  Combine combine;
  u32 first;
  u32 words;
  u32 places = 1;  // A maximum may keep its runners-up, which share its words equally.

  [[nodiscard]] bool is_pair() const { return combine >= Combine::WideMax; }
};

// The words of a pair are a code's lowest 32 bits and its highest 32. They overlap, so that the
// second alone tells most codes apart.
inline int top_word_shift(const physical::Measure& measure) { return measure.bits - 32; }

// Records have as few limbs as the rows that can reach them need.
struct RecordLayout {
  RecordLayout() = default;
  // A minimum or maximum that fits the `spare_bits` of a one-word key is kept below it.
  RecordLayout(const physical::GroupProgram& program, u32 rows, u32 key_words, const Limits& limits,
               int spare_bits = 0);

  [[nodiscard]] std::vector<physical::Digits> measures_of(
      const physical::GroupProgram& program, std::span<const u32* const> records) const;
  // Whether it has a `TopWordMax` cell, which takes a second scan.
  [[nodiscard]] bool lacks_low_words() const;

  std::vector<Cell> cells;  // One for each measure. The first is one word: the count of rows.
  u32 words = 0;            // With the key words, which come first.
  std::optional<size_t> measure_in_key;
  int key_shift = 0;  // That measure's bits.
};

// A record in kernel variables: each measure's words, lowest first. A sum may lack its top ones.
using Record = std::vector<std::vector<std::string>>;
// The array element that holds a word of a record. For a wide cell, its low half.
using Place = std::function<std::string(u32 word, bool wide)>;

[[nodiscard]] Record declare_record(KernelWriter& out, const RecordLayout& layout);
[[nodiscard]] Record load_record(KernelWriter& out, const RecordLayout& layout, const Place& place);
void merge_in_registers(KernelWriter& out, const RecordLayout& layout, const Record& into,
                        const Record& from);
// A new maximum is rare, so it pays to look first, unless waiting for the old one holds others up.
enum class Maximum : u8 { LookFirst, SendAtOnce };
void merge_atomically(KernelWriter& out, const RecordLayout& layout, const Place& into,
                      const Record& from, Maximum maximum = Maximum::LookFirst);

// The totals of each thread's subgroup, in the wider layout. Every thread must reach it together.
[[nodiscard]] Record merge_in_subgroup(KernelWriter& out, const RecordLayout& layout,
                                       const Record& from);
void write_atomic_max(KernelWriter& out, const std::string& element, const std::string& value);

}  // namespace sluice::gpu
