// Turns programs into kernels and runs them, the same way on any device:
//
//   group_strategy           says where totals can live      pure
//   shared_strategy          fits several into one kernel    pure
//   kernels/                 write one fused kernel a shape  pure; dialect.h has the language
//   jobs                     launch kernels and read results
//   relations/               keep rows on the device, and join and sort them there
//   Gpu                      keeps kernels and scratch memory on one device
//   Residency, UploadStream  keep columns there, and hand them to a scan in slices
//   KernelCache              keeps what CUDA and OpenCL compile on disk
//   Staging                  passes large transfers through pinned memory
//   DeviceStrings            lays out text and signatures for a search
//   cuda/, webgpu/, opencl/  a dialect and a device each
#pragma once

#include <array>
#include <list>
#include <memory>
#include <optional>
#include <tuple>

#include "gpu/device.h"
#include "gpu/kernels/kernel_writer.h"
#include "gpu/pace.h"
#include "gpu/residency.h"

namespace sluice::gpu {

// Throws a `Refusal` for a call that exceeds the device or the memory limit.
void require_fit(const KernelCall& call, const Limits& limits);

struct NotReady {};

class Gpu {
 public:
  // So many threads at most copy its transfers, or with zero every core.
  Gpu(const Adapter& adapter, std::optional<u64> memory_limit, unsigned threads = 0);

  // Their `memory_bytes` is what columns may take.
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] u64 kernels_compiled() const { return kernels_compiled_; }
  // Those, and the ones that came from the disk.
  [[nodiscard]] u64 kernels_loaded() const { return kernels_loaded_; }
  [[nodiscard]] bool has_compiled(const KernelSource& source) const;
  [[nodiscard]] bool has_stored(const KernelSource& source) const {
    return device_->has_stored(source);
  }
  // Starts to compile a kernel that nothing waits for.
  void compile_ahead(const KernelSource& source) { std::ignore = kernel_for(source); }
  // As `has_compiled`, but it asks a compiler that is at work, and throws what that has found.
  [[nodiscard]] bool poll_compiled(const KernelSource& source);
  [[nodiscard]] bool may_be_compiling() const;
  [[nodiscard]] const Residency& residency() const { return residency_; }

  // The buffer's contents are lost if it has to grow.
  void reserve(Scratch scratch, u64 words);
  void reserve_zeros(Scratch scratch, u64 words);
  void copy(Scratch to, Scratch from, u64 words);
  // Compiles and uploads what the call needs, then queues it. A long scan waits between slices.
  // A search's kernel takes a chunk, for all of its first bindings.
  Task<Done> launch(const KernelCall& call, const Chunk* chunk = nullptr);
  // The same, and it keeps the call for as long as that takes.
  Task<Done> run(KernelCall call);
  // While this is off, a launch throws `NotReady` rather than wait for a compiler.
  void set_patient(bool is_patient) { is_patient_ = is_patient; }

  // As far as there is room.
  Task<Done> upload(std::vector<ColumnPtr> columns);

  // At least one word. Throws a `Refusal` if there is no room.
  [[nodiscard]] HeapArray allocate(u64 words);
  void write(const HeapArray& to, std::span<const u32> words);

  // `Scratch::Sets` is remembered, so that a set which the device made is not sent back to it.
  // Prepares it for kernels that write these words, and may first read a set there.
  void overwrite_sets(u64 words, const text::DocumentSetPtr& start);
  void note_sets(const text::DocumentSetPtr& held) { sets_ = {held}; }

  struct Read {
    Scratch from;
    u64 first_word;
    std::span<u32> to;
  };
  // Ends when every launch so far has, and these words have arrived. A driver may drop a launch
  // and report nothing, so with any words comes the receipt, and a wrong one fails the device.
  Task<Done> read(std::vector<Read> reads, Workers* copiers = nullptr);

  // Frees the columns of tables that are gone, and scratch memory that earlier large queries left.
  void end_statement();

 private:
  struct Space {
    std::unique_ptr<DeviceBuffer> buffer;
    u64 words = 0;
    u32 idle_statements = 0;  // Since one needed much of it.
  };
  struct CachedKernel {
    KernelSource source;
    std::unique_ptr<Kernel> kernel;
    Pace pace;
    bool compiled = false;
  };

  [[nodiscard]] CachedKernel& kernel_for(const KernelSource& source);
  [[nodiscard]] Space& space(Scratch scratch) { return scratch_[static_cast<size_t>(scratch)]; }
  [[nodiscard]] u32 workgroups_for(const KernelCall& call, const Kernel& kernel, u32 items) const;
  void write_constants(const std::vector<u32>& words);
  void write_sets(std::span<const text::DocumentSetPtr> sets);
  // Returns what a launch binds, without its columns or its chunk.
  [[nodiscard]] std::vector<DeviceBuffer*> buffers_for(const KernelCall& call);
  void queue(Kernel& kernel, u32 workgroups, std::span<DeviceBuffer* const> buffers,
             std::span<u32> parameters);
  Task<Done> launch_slices(const KernelCall& call, CachedKernel& cached,
                           std::span<DeviceBuffer*> buffers);

  Limits limits_;
  std::unique_ptr<Device> device_;
  Residency residency_;
  std::list<CachedKernel> kernels_;  // Most recently used first.
  u64 kernels_compiled_ = 0;
  u64 kernels_loaded_ = 0;
  u32 ticket_ = 1;   // Of the last launch.
  u32 receipt_ = 0;  // What `kReceiptWord` holds once every launch so far has run.
  bool has_unread_receipt_ = false;
  bool is_patient_ = true;
  std::unique_ptr<DeviceBuffer> saved_receipt_;
  Heap heap_;
  std::array<Space, 8> scratch_;
  std::vector<u32> constants_;  // What `Scratch::Constants` holds, if it has a buffer.
  std::vector<std::weak_ptr<const text::DocumentSet>> sets_;  // Likewise.
};

}  // namespace sluice::gpu
