// Turns programs into kernels and runs them, the same way on any device:
//
//   group_strategy   picks where totals live            pure
//   kernels/         write one fused kernel a shape     pure; see dialect.h for the language
//   jobs             launch kernels and read results
//   Gpu              keeps columns, kernels and scratch memory on one device
//   cuda/            a dialect and a device
#pragma once

#include <array>
#include <list>
#include <memory>
#include <optional>

#include "gpu/device.h"
#include "gpu/kernels/kernel_writer.h"
#include "gpu/residency.h"

namespace sluice::gpu {

class Gpu {
 public:
  Gpu(std::unique_ptr<Device> device, std::optional<u64> memory_limit);

  [[nodiscard]] const Device& device() const { return *device_; }
  [[nodiscard]] u64 kernels_compiled() const { return kernels_compiled_; }
  // Throws a `Refusal` for a call that exceeds the device or the memory limit.
  void require_fit(const KernelCall& call) const;

  // The buffer's contents are lost if it has to grow.
  void reserve(Scratch scratch, u64 words);
  void reserve_zeros(Scratch scratch, u64 words);
  // Compiles and uploads what the call needs, then queues it.
  Task<Done> launch(const KernelCall& call);

  struct Read {
    Scratch from;
    u64 first_word;
    std::span<u32> to;
  };
  // Ends when every launch so far has, and these words have arrived.
  Task<Done> read(std::vector<Read> reads);

  // Frees the columns of tables that are gone, and scratch memory that one large query left.
  void trim();

 private:
  struct Space {
    std::unique_ptr<DeviceBuffer> buffer;
    u64 words = 0;
  };
  struct CachedKernel {
    KernelSource source;
    std::unique_ptr<Kernel> kernel;
  };

  [[nodiscard]] Kernel& kernel_for(const KernelSource& source);
  [[nodiscard]] Space& space(Scratch scratch) { return scratch_[static_cast<size_t>(scratch)]; }

  std::unique_ptr<Device> device_;
  Residency residency_;
  std::list<CachedKernel> kernels_;  // Most recently used first.
  u64 kernels_compiled_ = 0;
  std::array<Space, 4> scratch_;
};

}  // namespace sluice::gpu
