#include "engine/gpu_seat.h"

#include <algorithm>

#include "base/error.h"
#include "base/stopwatch.h"

namespace sluice::engine {
namespace {

using Seats = std::span<GpuSeat* const>;

constexpr double kLeasePatienceMs = 1;

GpuSeat& seat_of(const gpu::SharedStrategy::Member& member, Seats seats) {
  return **std::ranges::find(seats, member.program,
                             [](const GpuSeat* seat) { return seat->request().program; });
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

Task<Done> try_kernel(const gpu::SharedStrategy& shared, Seats seats, Router& router,
                      gpu::Gpu& gpu) {
  if (streams_more(shared, gpu.residency())) co_return Done{};
  const Stopwatch watch;
  double alone_ms = 0;
  for (const gpu::SharedStrategy::Member& member : shared.members)
    alone_ms += seat_of(member, seats).request().alone_ms;
  const gpu::SharedJob job = gpu::prepare(shared, gpu.limits());
  if (!gpu.poll_compiled(job.kernel.source)) {
    earn_kernel(job.kernel.source, alone_ms, router, gpu);
    co_return Done{};
  }
  std::vector<plan::GroupParts> groups = co_await gpu::run(job, gpu);
  const double ms = watch.ms();
  router.devices().note_success();
  for (size_t index = 0; index < groups.size(); ++index) {
    GpuSeat& seat = seat_of(shared.members[index], seats);
    seat.end_wait(GpuSeat::Share{std::move(groups[index]), static_cast<u32>(groups.size()),
                                 ms * seat.request().alone_ms / alone_ms});
  }
  co_return Done{};
}

Task<Done> scan_segment(Seats seats, Router& router) {
  const WarmUps::Lease lease = router.warm_ups().lease(kLeasePatienceMs);
  OpenGpu* const open = lease ? router.devices().opened() : nullptr;
  if (open == nullptr) co_return Done{};
  std::vector<const plan::GroupProgram*> programs;
  for (const GpuSeat* const seat : seats) programs.push_back(seat->request().program);
  try {
    const std::vector<gpu::SharedStrategy> kernels = gpu::share_scans(programs, open->gpu.limits());
    for (const gpu::SharedStrategy& shared : kernels) {
      router.warm_ups().interrupt();
      co_await try_kernel(shared, seats, router, open->gpu);
    }
  } catch (const plan::Refusal&) {  // NOLINT(bugprone-empty-catch): each may still fit alone.
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Backend) throw;
    router.note_failure(error, "the queries of a shared scan run again, apart");
  }
  co_return Done{};
}

}  // namespace

Task<std::optional<GpuSeat::Share>> GpuSeat::wait_for_scan(Request request) {
  request_ = request;
  co_await Until{*this};
  co_return std::exchange(share_, std::nullopt);
}

void GpuSeat::end_wait(std::optional<Share> share) {
  if (!is_waiting()) return;
  request_ = {};
  share_ = std::move(share);
}

Task<Done> scan_together(std::vector<GpuSeat*> seats, Router& router) {
  const auto segment_of = [](const GpuSeat* seat) {
    return std::pair(seat->request().table, seat->request().program->scan.rows);
  };
  while (!seats.empty()) {
    const auto elsewhere = std::ranges::stable_partition(
        seats, [&, first = segment_of(seats.front())](const GpuSeat* seat) {
          return segment_of(seat) == first;
        });
    const Seats together(seats.begin(), elsewhere.begin());
    if (together.size() > 1) co_await scan_segment(together, router);
    for (GpuSeat* const seat : together) seat->end_wait();
    seats.erase(seats.begin(), elsewhere.begin());
  }
  co_return Done{};
}

}  // namespace sluice::engine
