// A job is a program with its first kernel written. Preparing one touches no device, and throws a
// `Refusal` if the device cannot run it. The program must outlive the job, and the job its task.
#pragma once

#include <string>

#include "gpu/gpu.h"
#include "gpu/shared_strategy.h"
#include "physical/search.h"

namespace sluice::gpu {

struct GroupJob {
  const physical::GroupProgram& program;
  GroupStrategy strategy;
  KernelCall kernel;
  std::optional<KernelCall> low_words;

  [[nodiscard]] std::string reason() const { return strategy.reason(); }
};

struct SharedJob {
  const SharedStrategy& strategy;
  KernelCall kernel;
};

struct SelectJob {
  const physical::SelectProgram& program;
  u32 shares = 0;  // Of a row group, for a top-k.
  KernelCall kernel;

  [[nodiscard]] std::string reason() const;
};

struct SearchJob {
  const physical::SearchProgram& program;
  DeviceStrings strings;
  KernelCall kernel;

  [[nodiscard]] std::string reason() const;
};

// Throws a `Refusal` for a step of a search that no device takes.
void require_lockstep(const physical::SearchProgram& program);

[[nodiscard]] SearchJob prepare(const physical::SearchProgram& program, const Limits& limits);
[[nodiscard]] GroupJob prepare(const physical::GroupProgram& program, GroupStrategy strategy,
                               const Limits& limits);
[[nodiscard]] SharedJob prepare(const SharedStrategy& strategy, const Limits& limits);
[[nodiscard]] SelectJob prepare(const physical::SelectProgram& program, const Limits& limits);

Task<physical::Searched> run(SearchJob& job, Gpu& gpu);
// Any workers help to copy a large result. Its parts need the program, but not the job.
Task<physical::GroupParts> run(GroupJob& job, Gpu& gpu, Workers* workers = nullptr);
// Each member's groups, or nothing if a row failed for any of them.
Task<std::vector<physical::GroupParts>> run(const SharedJob& job, Gpu& gpu);
Task<physical::Selected> run(SelectJob& job, Gpu& gpu);

// The steps of a grouping's `run`. There are no retries once the table's header is in order.
Task<Done> scan_into_table(const GroupJob& job, Gpu& gpu);
[[nodiscard]] std::vector<GroupStrategy> retries_after(const GroupJob& job,
                                                       std::span<const u32> header,
                                                       const Limits& limits);
void set_strategy(GroupJob& job, GroupStrategy strategy, const Limits& limits);

[[nodiscard]] inline std::optional<u32> failed_row_in(std::span<const u32> header) {
  return header[kFailedRowWord] != 0 ? std::optional(~header[kFailedRowWord]) : std::nullopt;
}

}  // namespace sluice::gpu
