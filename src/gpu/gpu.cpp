#include "gpu/gpu.h"

#include <algorithm>

#include "base/error.h"

namespace sluice::gpu {
namespace {

constexpr size_t kCachedKernels = 256;
constexpr u64 kKeptScratchWords = u64{128} << 20;

std::vector<ColumnPtr> columns_of(const KernelCall& call) {
  std::vector<ColumnPtr> columns;
  for (const KernelCall::Argument& argument : call.arguments) {
    if (argument.column) columns.push_back(argument.column);
  }
  return columns;
}

}  // namespace

// By default a quarter of the device stays free for tables of groups and for other programs.
Gpu::Gpu(std::unique_ptr<Device> device, std::optional<u64> memory_limit)
    : device_(std::move(device)),
      residency_(*device_, memory_limit.value_or(device_->limits().memory_bytes / 4 * 3)) {}

void Gpu::require_fit(const KernelCall& call) const {
  if ((4 * call.parameters.size()) + (8 * call.arguments.size()) >
      device_->limits().argument_bytes) {
    throw Refusal{"the query has too many columns and literals for one kernel"};
  }
  u64 bytes = 0;
  for (const ColumnPtr& column : columns_of(call)) bytes += column->codes().padded_bytes().size();
  if (bytes > residency_.limit()) {
    throw Refusal{fmt::format("its columns take {} bytes, and the memory limit is {}", bytes,
                              residency_.limit())};
  }
}

void Gpu::reserve(Scratch scratch, u64 words) {
  constexpr u64 kLeastWords = u64{1} << 16;
  if (bits_in(words) > 32) {
    fail(ErrorKind::Backend, "the query needs a device buffer of {} bytes; kernels address 16 GiB",
         4 * words);
  }
  Space& own = space(scratch);
  if (own.buffer && words <= own.words) return;
  own = {};
  words = std::max(words + (words / 4), kLeastWords);
  own = {device_->allocate(4 * words), words};
  // The start of the output is read before its length is known, so it must be defined.
  if (scratch == Scratch::Output) device_->clear(*own.buffer, 4 * kLeastWords);
}

void Gpu::reserve_zeros(Scratch scratch, u64 words) {
  reserve(scratch, words);
  device_->clear(*space(scratch).buffer, 4 * words);
}

Kernel& Gpu::kernel_for(const KernelSource& source) {
  const auto found = std::ranges::find(kernels_, source, &CachedKernel::source);
  if (found != kernels_.end()) {
    kernels_.splice(kernels_.begin(), kernels_, found);
  } else {
    if (kernels_.size() == kCachedKernels) kernels_.pop_back();
    kernels_.push_front({source, device_->compile(source)});
    ++kernels_compiled_;
  }
  return *kernels_.front().kernel;
}

Task<Done> Gpu::launch(const KernelCall& call) {
  Kernel& kernel = kernel_for(call.source);
  const std::vector<ColumnPtr> columns = columns_of(call);
  co_await residency_.upload(columns);
  co_await Until{kernel};

  reserve(Scratch::Constants, call.constants.size());
  if (!call.constants.empty()) {
    device_->write(*space(Scratch::Constants).buffer, 0, std::as_bytes(std::span(call.constants)));
  }
  std::vector<DeviceBuffer*> buffers;
  buffers.reserve(call.arguments.size());
  for (const auto& [column, scratch] : call.arguments) {
    buffers.push_back(column ? &residency_.buffer_of(*column) : space(scratch).buffer.get());
  }
  // Sums have limbs for the rows that a workgroup sees when each compute unit has one.
  const u32 resident = std::max(kernel.resident_workgroups(), device_->limits().compute_units);
  // Equal shares end together. A few workgroups with one more would run on alone.
  const u32 shares = std::max(call.most_workgroups, 1U);
  device_->launch(kernel, {ceil_div(shares, ceil_div(shares, resident)), buffers, call.parameters});
  co_return Done{};
}

Task<Done> Gpu::read(std::vector<Read> reads) {
  std::vector<Readback> readbacks;
  readbacks.reserve(reads.size());
  for (const Read& read : reads) {
    readbacks.push_back(
        {space(read.from).buffer.get(), 4 * read.first_word, std::as_writable_bytes(read.to)});
  }
  const std::unique_ptr<Pending> done = device_->submit(std::move(readbacks));
  co_await Until{*done};
  co_return Done{};
}

void Gpu::trim() {
  residency_.drop_unreachable();
  for (Space& own : scratch_) {
    if (own.words > kKeptScratchWords) own = {};
  }
}

}  // namespace sluice::gpu
