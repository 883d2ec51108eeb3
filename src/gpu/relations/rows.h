// Writes a scan's live rows to the heap, in their order: one kernel marks them, a prefix sum gives
// each its place, and another kernel computes their columns. Each step throws a `Refusal` if a row
// fails, since only the host can say why.
#pragma once

#include <functional>

#include "gpu/gpu.h"
#include "gpu/kernels/scan_writer.h"
#include "gpu/relations/columns.h"

namespace sluice::gpu {

struct RowProgram {
  physical::Scan scan;
  std::vector<physical::Operand> operands;

  [[nodiscard]] bool can_fail() const;
};

struct Marks {
  HeapArray bitmap;  // With ranks.
  u32 count = 0;
};

Task<Marks> mark_live_rows(const RowProgram& program, Gpu& gpu);
// They are ascending, and below `of`.
Task<Marks> mark_listed_rows(std::span<const u32> rows, u32 of, Gpu& gpu);

// Each operand's codes for the marked rows, or for all. The program has no filters.
Task<std::vector<HeapArray>> write_operands(const RowProgram& program, const Marks* marks,
                                            Gpu& gpu);

// Runs a kernel of the program, and waits for it if a row may fail.
Task<Done> run_checked(const RowProgram& program, KernelCall call, Gpu& gpu);
[[nodiscard]] Refusal for_failed_row();

// For kernels. `bits` are those of the rows from `first_row` on, which share a word.
void write_marks(KernelWriter& out, const HeapArray& bitmap, std::string_view bits);
void write_code(KernelWriter& out, const HeapArray& codes, u32 words, const std::string& place,
                const Code& code);

}  // namespace sluice::gpu
