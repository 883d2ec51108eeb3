#pragma once

#include <atomic>
#include <span>

#include "base/workers.h"
#include "lab/rig.h"
#include "lab/trial.h"

namespace sluice::lab {

inline constexpr auto kRelaxed = std::memory_order_relaxed;

struct CpuMemory {
  std::span<const u32> column;
  std::atomic<u32>* totals;
  u32* listed;

  struct Share {
    u64 first_row;
    std::span<const u32> words;
  };
  // One of `parts` runs of the column. Each starts at a multiple of 32 rows.
  [[nodiscard]] Share share(u32 part, u32 parts) const;
};

class CpuRig final : public Rig {
 public:
  explicit CpuRig(Workers& workers) : workers_(workers) {}

  [[nodiscard]] u32 threads() const override { return workers_.size(); }
  [[nodiscard]] u64 most_rows() const override { return u64{1} << 26; }
  [[nodiscard]] u64 most_turns() const override { return u64{1} << 20; }
  [[nodiscard]] std::vector<u32> read_totals(size_t words) override;
  [[nodiscard]] std::vector<u32> read_listed(size_t words) override;

  struct Sizes {
    u64 rows = 0;
    size_t totals = 0;
    size_t listed = 0;
  };
  // The column, and zeros in the other two.
  [[nodiscard]] CpuMemory prepare(const Sizes& sizes);
  // Runs `body` on this many threads at once. Returns the milliseconds from when all are awake.
  double run_together(u32 threads, const std::function<void(u32 thread)>& body);

 private:
  Workers& workers_;
  std::vector<u32> column_;
  std::vector<std::atomic<u32>> totals_;
  std::vector<u32> listed_;
};

// From a function that runs once and returns its milliseconds.
[[nodiscard]] Timer repeating(std::function<double(u64 size)> run);

}  // namespace sluice::lab
