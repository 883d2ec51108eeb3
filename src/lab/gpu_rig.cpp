#include "lab/gpu_rig.h"

#include <algorithm>
#include <array>
#include <thread>

#include "base/error.h"
#include "lab/column.h"

namespace sluice::lab {

GpuRig::GpuRig(const gpu::Adapter& adapter)
    : adapter_(adapter),
      is_software_(adapter.kind == gpu::Adapter::Kind::Software),
      device_(adapter.open()) {
  constexpr u32 kWorkgroupsOfSoftware = 16;
  // Only a kernel can tell how many workgroups a GPU holds.
  workgroups_ = is_software_ ? kWorkgroupsOfSoftware
                             : load(make_kernel({"variant"}, 0, "")).resident_workgroups();
}

u64 GpuRig::most_rows() const {
  const u64 wanted = u64{1} << (is_software_ ? 24 : 28);
  return std::bit_floor(std::min({wanted, limits().buffer_words(), limits().memory_bytes / 32}));
}

u32 GpuRig::workgroups_for(u64 rows) const {
  // With retries inside each, this keeps a thread's loops within lavapipe's count.
  constexpr u64 kMostLoadsOfSoftware = 64;
  const u64 one_load_each = rows / 4 / kGroupThreads;
  const u64 fewest = is_software_ ? one_load_each / kMostLoadsOfSoftware : 0;
  return static_cast<u32>(std::max(std::min<u64>(one_load_each, workgroups_), fewest));
}

gpu::Kernel& GpuRig::load(const gpu::KernelSource& source, const std::string& salt) {
  if (const auto found = kernels_.find(source.body); found != kernels_.end()) return *found->second;
  gpu::KernelSource salted = source;
  salted.body += salt;
  std::unique_ptr<gpu::Kernel> kernel = device_->compile(salted);
  while (!kernel->poll()) kernel->wait();
  prepare({.rows = kLeastRows, .totals = kLeastRows, .listed = kLeastRows});
  launch(*kernel, {1, std::vector<u32>(source.parameter_count)});
  finish();
  return *(kernels_[source.body] = std::move(kernel));
}

Timer GpuRig::timer(gpu::KernelSource source, std::function<GpuJob(u64 size)> job_for) {
  return [this, source = std::move(source), job_for = std::move(job_for)](u64 size, u32 repeats) {
    gpu::Kernel& kernel = load(source);
    const GpuJob job = job_for(size);
    prepare(job);
    const Stopwatch watch;
    for (u32 repeat = 0; repeat < repeats; ++repeat) {
      if (repeat != 0) device_->clear(*totals_.buffer, 4 * job.totals);
      for (const GpuJob::Pass& pass : job.passes) launch(kernel, pass);
    }
    read(totals_, 1);
    return watch.ms();
  };
}

std::unique_ptr<gpu::DeviceBuffer> GpuRig::allocate(u64 words) {
  std::unique_ptr<gpu::DeviceBuffer> buffer = device_->allocate(4 * words);
  if (!buffer) fail(ErrorKind::Backend, "the device has no room for {} bytes", 4 * words);
  return buffer;
}

// A sleep would blur the time, but a software device needs the core.
void GpuRig::finish(std::vector<gpu::Readback> reads) {
  const std::unique_ptr<Pending> work = device_->submit(std::move(reads));
  while (!work->poll()) {
    if (is_software_) std::this_thread::sleep_for(std::chrono::microseconds(50));
  }
}

bool GpuRig::grow(Array& array, u64 words) {
  if (words <= array.words) return false;
  array = {};
  array = {allocate(words), words};
  return true;
}

// What an earlier trial left behind must not pass for a result.
void GpuRig::prepare(const GpuJob& job) {
  if (grow(column_, job.rows)) {
    const std::span<const u32> period = column_period().first(std::min(job.rows, kPeriod));
    const std::unique_ptr<gpu::DeviceBuffer> pattern = allocate(period.size());
    device_->write(*pattern, 0, std::as_bytes(period));
    for (u64 row = 0; row < job.rows; row += kPeriod)
      device_->copy(*column_.buffer, 4 * row,
                    {pattern.get(), 0, 4 * std::min(kPeriod, job.rows - row)});
  }
  grow(totals_, job.totals + job.spare);
  grow(listed_, job.listed);
  device_->clear(*totals_.buffer, 4 * (job.totals + job.spare));
  if (job.listed != 0) device_->clear(*listed_.buffer, 4 * job.listed);
  finish();
}

void GpuRig::launch(gpu::Kernel& kernel, const GpuJob::Pass& pass) {
  const std::array buffers = {column_.buffer.get(), totals_.buffer.get(), listed_.buffer.get()};
  device_->launch(kernel, {pass.workgroups, buffers, pass.parameters});
}

std::vector<u32> GpuRig::read(const Array& array, size_t words) {
  std::vector<u32> found(words);
  finish({{array.buffer.get(), 0, std::as_writable_bytes(std::span(found))}});
  return found;
}

}  // namespace sluice::lab
