// A group's measures as 32-bit words. A sum is limbs with carries, so it is exact with 32-bit
// atomics alone. A minimum is the maximum of complemented codes, so every record starts as zeros,
// and a row that a measure leaves out adds zeros.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gpu/kernels/kernel_writer.h"
#include "plan/program.h"

namespace sluice::gpu {

struct Cell {
  enum class Combine : u8 { Add, Max, Or };

  Combine combine;
  u32 first;
  u32 words;

  // Such a cell is one aligned 64-bit word.
  [[nodiscard]] bool is_wide_max() const { return combine == Combine::Max && words == 2; }
};

// Records have as few limbs as the rows that can reach them need.
struct RecordLayout {
  RecordLayout() = default;
  RecordLayout(const plan::GroupProgram& program, u32 rows, u32 key_words);

  [[nodiscard]] std::vector<plan::Digits> measures_of(const plan::GroupProgram& program,
                                                      std::span<const u32* const> records) const;

  std::vector<Cell> cells;  // One for each measure. The first is one word: the count of rows.
  u32 words = 0;            // With the key words, which come first.
};

// A record in kernel variables: each measure's words, lowest first. A sum may lack its top ones.
using Record = std::vector<std::vector<std::string>>;
// The array element that holds a word of a record. For a wide cell, its low half.
using Place = std::function<std::string(u32 word, bool wide)>;

[[nodiscard]] Record declare_record(KernelWriter& out, const RecordLayout& layout);
[[nodiscard]] Record load_record(KernelWriter& out, const RecordLayout& layout, const Place& place);
void merge_in_registers(KernelWriter& out, const RecordLayout& layout, const Record& into,
                        const Record& from);
void merge_atomically(KernelWriter& out, const RecordLayout& layout, const Place& into,
                      const Record& from);

}  // namespace sluice::gpu
