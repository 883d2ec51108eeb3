// Runs programs on a pool of threads. Each thread takes morsels of row groups, and for each batch:
//
//   Cursor      filters it with SIMD, and reads the live rows' codes
//   Addends     turns them into what each measure gains
//   GroupTable  adds that to the thread's own groups
#pragma once

#include <string_view>

#include "base/workers.h"
#include "cpu/shared_scan.h"
#include "plan/groups.h"
#include "plan/search.h"

namespace sluice::cpu {

// How many of the threads would get a share of the scan.
[[nodiscard]] unsigned busy_threads(const plan::Scan& scan, unsigned threads);
[[nodiscard]] unsigned busy_threads(const plan::SearchProgram& program, unsigned threads);
// Past this many, a partition's share of the slots no longer fits the cache, and keys are hashed.
inline constexpr u64 kMostPartitionedSlots = u64{1} << 27;

// The size of each thread's array of groups, unless keys are hashed.
[[nodiscard]] std::optional<u32> direct_slots(const plan::GroupProgram& program, unsigned threads);

[[nodiscard]] std::string_view strategy_of(const plan::GroupProgram& program, unsigned threads);
[[nodiscard]] std::string_view strategy_of(const plan::SelectProgram& program, unsigned threads);

// Whether it would use a seat. A selection without a rank stops early, or is bound by its output.
[[nodiscard]] inline bool can_share(const plan::GroupProgram& /*program*/) { return true; }
[[nodiscard]] inline bool can_share(const plan::SelectProgram& program) {
  return !program.rank.empty();
}

// The program must outlive the task. With a seat, the workers are those of its shared scan.
// `density` is the share of rows that are expected to be live. The parts need the program too.
Task<plan::GroupParts> run(const plan::GroupProgram& program, Workers& workers,
                           Seat* seat = nullptr, double density = 1);
Task<plan::Selected> run(const plan::SelectProgram& program, Workers& workers,
                         Seat* seat = nullptr);
Task<plan::Searched> run(const plan::SearchProgram& program, Workers& workers);

}  // namespace sluice::cpu
