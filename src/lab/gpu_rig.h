#pragma once

#include <map>

#include "gpu/device.h"
#include "lab/kernel_text.h"
#include "lab/rig.h"
#include "lab/trial.h"

namespace sluice::lab {

// One run on a device.
struct GpuJob {
  struct Pass {
    u32 workgroups;
    std::vector<u32> parameters;
  };

  u64 rows = 0;
  size_t totals = 1;  // Words that are zeroed as part of each run.
  size_t spare = 0;   // Further words of `totals`, which a run writes before it reads them.
  size_t listed = 0;
  std::vector<Pass> passes;
};

class GpuRig final : public Rig {
 public:
  explicit GpuRig(const gpu::Adapter& adapter);

  [[nodiscard]] u32 threads() const override { return workgroups_ * kGroupThreads; }
  [[nodiscard]] u64 most_rows() const override;
  // Older lavapipe silently ends a thread's loops after 65,535 turns.
  [[nodiscard]] u64 most_turns() const override { return u64{1} << 14; }
  [[nodiscard]] std::vector<u32> read_totals(size_t words) override { return read(totals_, words); }
  [[nodiscard]] std::vector<u32> read_listed(size_t words) override { return read(listed_, words); }

  [[nodiscard]] const gpu::Adapter& adapter() const { return adapter_; }
  [[nodiscard]] const gpu::Limits& limits() const { return adapter_.limits; }
  [[nodiscard]] gpu::Device& device() { return *device_; }
  [[nodiscard]] u32 workgroups_for(u64 rows) const;

  // Compiles and launches it once, since some drivers finish compiling only then.
  // `salt` is code that does nothing, to get past a driver's cache.
  gpu::Kernel& load(const gpu::KernelSource& source, const std::string& salt = "");
  // A sample is one submission, which ends by reading a word back.
  [[nodiscard]] Timer timer(gpu::KernelSource source, std::function<GpuJob(u64 size)> job_for);
  [[nodiscard]] std::unique_ptr<gpu::DeviceBuffer> allocate(u64 words);
  // Returns when every command so far is done.
  void finish(std::vector<gpu::Readback> reads = {});

 private:
  struct Array {
    std::unique_ptr<gpu::DeviceBuffer> buffer;
    u64 words = 0;
  };

  bool grow(Array& array, u64 words);
  void prepare(const GpuJob& job);
  void launch(gpu::Kernel& kernel, const GpuJob::Pass& pass);
  std::vector<u32> read(const Array& array, size_t words);

  gpu::Adapter adapter_;
  bool is_software_;
  std::unique_ptr<gpu::Device> device_;
  std::map<std::string, std::unique_ptr<gpu::Kernel>> kernels_;
  Array column_;
  Array totals_;
  Array listed_;
  u32 workgroups_ = 1;
};

}  // namespace sluice::lab
