#include "exec/dispatch/gpu_scan_member.h"

#include <algorithm>

#include "base/error.h"
#include "base/stopwatch.h"

namespace sluice::exec {
namespace {

using Members = std::span<GpuScanMember* const>;

constexpr double kLeasePatienceMs = 1;

GpuScanMember& member_of(const gpu::SharedStrategy::Member& planned, Members members) {
  return **std::ranges::find(members, planned.program,
                             [](const GpuScanMember* member) { return member->request().program; });
}

// Columns that would each stay on the device may not all fit it at once.
bool streams_more(const gpu::SharedStrategy& shared, const gpu::Residency& residency) {
  u64 apart = 0;
  for (const gpu::SharedStrategy::Member& member : shared.members)
    apart += residency.absent_from(member.program->scan).streamed_bytes;
  return residency.absent_from(shared.scan).streamed_bytes > apart;
}

// Queries that have come together only once do not earn a kernel, however long they take.
void earn_kernel(const gpu::KernelSource& source, double alone_ms, Router& router, gpu::Gpu& gpu) {
  const u64 key = std::hash<std::string>()(source.body);
  if (router.warm_ups().is_earned(key, std::min(alone_ms, WarmUps::kFirstPriceMs / 2)))
    gpu.compile_ahead(source);
}

Task<Done> try_kernel(const gpu::SharedStrategy& shared, Members members, Router& router,
                      gpu::Gpu& gpu) {
  if (streams_more(shared, gpu.residency())) co_return Done{};
  const Stopwatch watch;
  double alone_ms = 0;
  for (const gpu::SharedStrategy::Member& member : shared.members)
    alone_ms += member_of(member, members).request().alone_ms;
  const gpu::SharedJob job = gpu::prepare(shared, gpu.limits());
  if (!gpu.poll_compiled(job.kernel.source)) {
    earn_kernel(job.kernel.source, alone_ms, router, gpu);
    co_return Done{};
  }
  std::vector<physical::GroupParts> groups = co_await gpu::run(job, gpu);
  const double ms = watch.ms();
  router.devices().note_success();
  for (size_t index = 0; index < groups.size(); ++index) {
    GpuScanMember& member = member_of(shared.members[index], members);
    member.end_wait(GpuScanMember::Share{std::move(groups[index]), static_cast<u32>(groups.size()),
                                         ms * member.request().alone_ms / alone_ms});
  }
  co_return Done{};
}

Task<Done> scan_segment(Members members, Router& router) {
  const WarmUps::Lease lease = router.warm_ups().lease(kLeasePatienceMs);
  OpenGpu* const open = lease ? router.devices().opened() : nullptr;
  if (open == nullptr) co_return Done{};
  std::vector<const physical::GroupProgram*> programs;
  for (const GpuScanMember* const member : members) programs.push_back(member->request().program);
  try {
    const std::vector<gpu::SharedStrategy> kernels = gpu::share_scans(programs, open->gpu.limits());
    for (const gpu::SharedStrategy& shared : kernels) {
      router.warm_ups().interrupt();
      co_await try_kernel(shared, members, router, open->gpu);
    }
  } catch (const physical::Refusal&) {  // NOLINT(bugprone-empty-catch): each may still fit alone.
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Backend) throw;
    router.note_failure(error, "the queries of a shared scan run again, apart");
  }
  co_return Done{};
}

}  // namespace

Task<std::optional<GpuScanMember::Share>> GpuScanMember::wait_for_scan(Request request) {
  request_ = request;
  co_await Until{*this};
  co_return std::exchange(share_, std::nullopt);
}

void GpuScanMember::end_wait(std::optional<Share> share) {
  if (!is_waiting()) return;
  request_ = {};
  share_ = std::move(share);
}

Task<Done> scan_together(std::vector<GpuScanMember*> members, Router& router) {
  const auto segment_of = [](const GpuScanMember* member) {
    return std::pair(member->request().table, member->request().program->scan.rows);
  };
  while (!members.empty()) {
    const auto elsewhere = std::ranges::stable_partition(
        members, [&, first = segment_of(members.front())](const GpuScanMember* member) {
          return segment_of(member) == first;
        });
    const Members together(members.begin(), elsewhere.begin());
    if (together.size() > 1) co_await scan_segment(together, router);
    for (GpuScanMember* const member : together) member->end_wait();
    members.erase(members.begin(), elsewhere.begin());
  }
  co_return Done{};
}

}  // namespace sluice::exec
