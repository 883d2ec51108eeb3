// Runs programs on a pool of threads. Each thread takes morsels of row groups, and for each batch:
//
//   Cursor      filters it with SIMD, and reads the live rows' codes
//   Addends     turns them into what each measure gains
//   GroupTable  adds that to the thread's own groups
#pragma once

#include <string_view>

#include "base/workers.h"
#include "cpu/shared_scan.h"
#include "physical/groups.h"
#include "physical/search.h"

namespace sluice::cpu {

// How many of the threads would get a share of the scan.
[[nodiscard]] unsigned busy_threads(const physical::Scan& scan, unsigned threads);
[[nodiscard]] unsigned busy_threads(const physical::SearchProgram& program, unsigned threads);
// Past this many, a partition's share of the slots no longer fits the cache, and keys are hashed.
inline constexpr u64 kMostPartitionedSlots = u64{1} << 27;

// The size of each thread's array of groups, unless keys are hashed.
[[nodiscard]] std::optional<u32> direct_slots(const physical::GroupProgram& program,
                                              unsigned threads);

[[nodiscard]] std::string_view strategy_of(const physical::GroupProgram& program, unsigned threads);
[[nodiscard]] std::string_view strategy_of(const physical::SelectProgram& program,
                                           unsigned threads);

// Whether it would share a scan. One with no rank stops early, or is bound by its output.
[[nodiscard]] inline bool can_share(const physical::GroupProgram& /*program*/) { return true; }
[[nodiscard]] inline bool can_share(const physical::SelectProgram& program) {
  return !program.rank.empty();
}

// The program must outlive the task. As a member of a shared scan, it uses that scan's workers.
// `density` is the share of rows that are expected to be live. The parts need the program too.
Task<physical::GroupParts> run(const physical::GroupProgram& program, Workers& workers,
                               ScanMember* member = nullptr, double density = 1);
Task<physical::Selected> run(const physical::SelectProgram& program, Workers& workers,
                             ScanMember* member = nullptr);
Task<physical::Searched> run(const physical::SearchProgram& program, Workers& workers);

}  // namespace sluice::cpu
