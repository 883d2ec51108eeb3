#include "lab/million_rows.h"

#include <array>
#include <numeric>

#include "base/error.h"
#include "lab/column.h"
#include "lab/experiments/counting.h"

namespace sluice::lab {
namespace {

constexpr u32 kRows = u32{1} << 20;
constexpr std::array<u32, 8> kPerMille = {1, 10, 20, 50, 100, 250, 500, 1000};
constexpr std::array kOnGpu = {Counter::NoAtomics, Counter::Global, Counter::Computed,
                               Counter::Workgroup, Counter::Reduction};
constexpr std::array kOnCpu = {Counter::Global, Counter::ThreadLocal};

// A browser's clock is coarse and its round trip long, so a sample is many counts.
class Repeats {
 public:
  [[nodiscard]] u32 count() const { return count_; }
  [[nodiscard]] bool wants_more() const { return samples_.size() < kSamples; }

  void record(double ms) {
    if (samples_.empty() && ms < kSampleMs && count_ < kMost) {
      count_ *= ms < kSampleMs / 4 ? 4 : 2;
    } else {
      samples_.push_back(ms / count_);
    }
  }
  [[nodiscard]] double median_ms() {
    std::ranges::sort(samples_);
    return samples_[kSamples / 2];
  }

 private:
  static constexpr size_t kSamples = 3;
  static constexpr double kSampleMs = 16;
  static constexpr u32 kMost = 512;

  u32 count_ = 1;
  std::vector<double> samples_;
};

class GpuCounter {
 public:
  explicit GpuCounter(const gpu::Adapter& adapter)
      : device_(adapter.open()),
        workgroups_(adapter.kind == gpu::Adapter::Kind::Software ? 16 : kMostWorkgroups),
        kernel_(device_->compile(counting_kernel())),
        column_(allocate(kRows)),
        total_(allocate(1)),
        listed_(allocate(workgroups_ * kGroupThreads)) {
    for (u64 row = 0; row < kRows; row += kPeriod) {
      const auto words = column_period().first(static_cast<size_t>(std::min(kPeriod, kRows - row)));
      device_->write(*column_, 4 * row, std::as_bytes(words));
    }
  }

  Task<Point> measure(Counter counter, u32 bound) {
    co_await Until{*kernel_};
    const std::array buffers = {column_.get(), total_.get(), listed_.get()};
    const std::array<u32, 4> parameters = {static_cast<u32>(counter), kRows, bound, 0};
    Repeats repeats;
    u32 launches = 0;
    u64 counted = 0;
    while (repeats.wants_more()) {
      launches = repeats.count();
      const Stopwatch watch;
      // Every launch adds to one total, so that no clear comes between them.
      device_->clear(*total_, 4);
      for (u32 launch = 0; launch < launches; ++launch)
        device_->launch(*kernel_, {workgroups_, buffers, parameters});
      counted = co_await sum_of(*total_, 1);
      repeats.record(watch.ms());
    }
    if (counter == Counter::NoAtomics)
      counted = launches * co_await sum_of(*listed_, workgroups_ * kGroupThreads);
    const u64 expected = launches * count_matches(kRows, bound);
    co_return Point{.ms = repeats.median_ms(),
                    .verdict = {kRows, difference("the count", counted, expected)}};
  }

 private:
  // Each thread then loads once.
  static constexpr u32 kMostWorkgroups = kRows / 4 / kGroupThreads;

  std::unique_ptr<gpu::DeviceBuffer> allocate(u32 words) {
    std::unique_ptr<gpu::DeviceBuffer> buffer = device_->allocate(u64{4} * words);
    if (!buffer) fail(ErrorKind::Backend, "the device has no room for {} words", words);
    return buffer;
  }

  Task<u64> sum_of(const gpu::DeviceBuffer& buffer, u32 words) {
    std::vector<u32> found(words);
    const std::unique_ptr<Pending> read =
        device_->submit({{&buffer, 0, std::as_writable_bytes(std::span(found))}});
    co_await Until{*read};
    co_return std::reduce(found.begin(), found.end(), u64{0});
  }

  std::unique_ptr<gpu::Device> device_;
  u32 workgroups_;
  std::unique_ptr<gpu::Kernel> kernel_;
  std::unique_ptr<gpu::DeviceBuffer> column_;
  std::unique_ptr<gpu::DeviceBuffer> total_;
  std::unique_ptr<gpu::DeviceBuffer> listed_;
};

// Gives the host a turn.
class Pause final : public Pending {
 public:
  bool poll() override { return std::exchange(polled_, true); }
  void wait() override {}

 private:
  bool polled_ = false;
};

Task<Point> measure_on_cpu(Trial trial) {
  Repeats repeats;
  while (repeats.wants_more()) {
    Pause pause;
    co_await Until{pause};
    repeats.record(trial.time(kRows, repeats.count()));
  }
  co_return Point{.ms = repeats.median_ms(), .verdict = trial.check(kRows)};
}

}  // namespace

Task<Done> count_million_rows(const gpu::Adapter* adapter, Workers& workers,
                              std::function<void(const MillionRowCount&)> report) {
  const size_t total =
      kPerMille.size() * (kOnCpu.size() + (adapter != nullptr ? kOnGpu.size() : 0));
  std::optional<GpuCounter> gpu;
  if (adapter != nullptr) {
    gpu.emplace(*adapter);
    // The first launch may finish compiling, and an idle GPU has lowered its clock.
    co_await gpu->measure(Counter::Reduction, 0);
  }
  CpuRig cpu(workers);
  for (const u32 per_mille : kPerMille) {
    const double density = per_mille / 1000.0;
    for (const Counter counter : std::span(kOnGpu).first(gpu ? kOnGpu.size() : 0)) {
      Point point = co_await gpu->measure(counter, bound_for(per_mille));
      report({true, name_of(counter), density, std::move(point), total});
    }
    for (const Counter counter : kOnCpu) {
      Point point = co_await measure_on_cpu(counting_trial({.cpu = &cpu}, counter, per_mille));
      report({false, name_of(counter), density, std::move(point), total});
    }
  }
  co_return Done{};
}

}  // namespace sluice::lab
