// A join's build: laying rows out so that a probe finds all those of a key. The prefix sum and the
// sort are the engine's own, so this experiment runs on a `gpu::Gpu`.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "gpu/relations/arrays.h"
#include "gpu/relations/sort.h"
#include "lab/column.h"
#include "lab/experiments/experiment.h"

namespace sluice::lab {
namespace {

enum class BuildMethod : u8 { Chained, Scattered, Sorted };

// The rows of a build side.
struct BuildKeys {
  u32 rows;
  u32 hot;  // Of 1,024 rows, those sent to key 0.

  [[nodiscard]] u32 count() const { return rows / 64; }
  // As the kernel language's `scramble` and `spread` do.
  [[nodiscard]] u32 of(u32 row) const {
    const u32 spread = row * 0x9e3779b1;
    const u32 hash = (spread ^ (spread >> 15)) * 0x85ebca6b;
    return (hash & 1023) < hot ? 0 : (hash >> 10) & (count() - 1);
  }
};

class JoinBuilder {
 public:
  explicit JoinBuilder(gpu::Adapter adapter) : adapter_(std::move(adapter)) {}

  double time(BuildMethod method, BuildKeys keys, u32 repeats) {
    if (!gpu_) gpu_ = std::make_unique<gpu::Gpu>(adapter_, std::nullopt, 1);
    while (true) {
      const u64 loaded = gpu_->kernels_loaded();
      const Stopwatch watch;
      for (u32 repeat = 0; repeat < repeats; ++repeat) run_to_end(build(method, keys));
      // Waiting may sleep, which would blur the time.
      const auto done = std::make_unique<Driver<Done>>(gpu_->read({}));
      while (!done->resume()) {
        if (adapter_.kind == gpu::Adapter::Kind::Software) done->wait();
      }
      done->take();
      if (gpu_->kernels_loaded() == loaded) return watch.ms();
    }
  }

  // Every row must be found once, under its own key.
  Verdict check(BuildMethod method, BuildKeys keys) try {
    std::vector<u32> by_key(keys.count());
    std::vector<u32> by_row(keys.rows);
    run_to_end(gpu_->read({{gpu::Scratch::Heap, by_key_->first, by_key},
                           {gpu::Scratch::Heap, by_row_->first, by_row}}));
    std::vector<bool> seen(keys.rows);
    u32 found = 0;
    const auto take = [&](u32 row, u32 key) {
      if (row >= keys.rows || seen[row] || keys.of(row) != key) return false;
      seen[row] = true;
      ++found;
      return true;
    };
    for (u32 key = 0; key < keys.count(); ++key) {
      bool is_right = true;
      if (method == BuildMethod::Chained) {
        for (u32 link = by_key[key]; is_right && link != 0; link = is_right ? by_row[link - 1] : 0)
          is_right = take(link - 1, key);
      } else {
        while (is_right && found < by_key[key])
          is_right = found < keys.rows && take(by_row[found], key);
      }
      if (!is_right) return {keys.rows, fmt::format("key {} lists a wrong row", key)};
    }
    return {keys.rows, difference("the rows listed", found, keys.rows)};
  } catch (const Error& error) {
    gpu_.reset();
    return {keys.rows, error.what()};
  }

 private:
  // Runs `write_row`'s statements for each `row`, which has a `key`.
  template <typename WriteRow>
  Task<Done> for_rows(const gpu::HeapArray& keys, u32 rows, WriteRow write_row) {
    gpu::KernelWriter out(kGroupThreads, gpu_->limits());
    out.bind_heap(gpu::Binding::Access::Atomic);
    out.open_grid_loop("row", rows);
    out.line("let key: u32 = {};", out.load(keys, "row"));
    write_row(out);
    out.close();
    return gpu_->run(std::move(out).finish());
  }

  Task<Done> write_keys(const gpu::HeapArray& to, BuildKeys keys) {
    gpu::KernelWriter out(kGroupThreads, gpu_->limits());
    out.bind_heap(gpu::Binding::Access::Write);
    out.open_grid_loop("row", keys.rows);
    out.line("let hash: u32 = scramble(spread(row));");
    out.line("let is_hot: bool = (hash & 1023u) < {};", out.parameter(keys.hot));
    out.line("let key: u32 = (hash >> 10u) & {};", out.parameter(keys.count() - 1));
    out.line("{} = select(key, 0u, is_hot);", out.element(to, "row"));
    out.close();
    return gpu_->run(std::move(out).finish());
  }

  Task<Done> build(BuildMethod method, BuildKeys shape) {
    by_key_ = by_row_ = nullptr;
    gpu::HeapArray keys = gpu_->allocate(shape.rows);
    co_await write_keys(keys, shape);
    by_key_ = co_await gpu::zeros(shape.count() + 1, *gpu_);
    if (method == BuildMethod::Sorted) {
      const gpu::SortItems unsorted{keys, nullptr, shape.rows, std::countr_zero(shape.count())};
      const gpu::SortItems sorted = co_await gpu::sort_items(unsorted, *gpu_);
      by_row_ = sorted.values;
      const auto note_end = [&](gpu::KernelWriter& out) {
        out.line("let last: u32 = {};", out.parameter(shape.rows - 1));
        const std::string next = out.load(sorted.keys, "min(row + 1u, last)");
        out.line("if (row == last || key != {}) {{ atomic_store({}, row + 1u); }}", next,
                 out.element(by_key_, "key"));
      };
      co_return co_await for_rows(sorted.keys, shape.rows, note_end);
    }
    by_row_ = gpu_->allocate(shape.rows);
    if (method == BuildMethod::Chained) {
      const auto link = [&](gpu::KernelWriter& out) {
        out.line("let before: u32 = atomic_exchange({}, row + 1u);", out.element(by_key_, "key"));
        out.line("atomic_store({}, before);", out.element(by_row_, "row"));
      };
      co_return co_await for_rows(keys, shape.rows, link);
    }
    const auto count = [&](gpu::KernelWriter& out) {
      out.line("atomic_add({}, 1u);", out.element(by_key_, "key"));
    };
    co_await for_rows(keys, shape.rows, count);
    co_await gpu::prefix_sums(by_key_, shape.count(), *gpu_);
    const auto scatter = [&](gpu::KernelWriter& out) {
      out.line("let place: u32 = atomic_add({}, 1u);", out.element(by_key_, "key"));
      out.line("atomic_store({}, row);", out.element(by_row_, "place"));
    };
    co_return co_await for_rows(keys, shape.rows, scatter);
  }

  gpu::Adapter adapter_;
  std::unique_ptr<gpu::Gpu> gpu_;
  // Chains have each key's last row and each row's previous one, plus one. The others have where
  // each key's rows end, and the rows.
  gpu::HeapArray by_key_;
  gpu::HeapArray by_row_;
};

}  // namespace

std::vector<Experiment> join_build_experiments(const Bench& bench) {
  const auto builder =
      bench.gpu != nullptr ? std::make_shared<JoinBuilder>(bench.gpu->adapter()) : nullptr;
  const auto by = [&](BuildMethod method) {
    return [=](u32 hot) -> Trial {
      if (!builder) return {.skipped = "it compares a GPU's builds"};
      const auto keys = [hot](u64 rows) { return BuildKeys{static_cast<u32>(rows), hot}; };
      return {
          .least = kLeastRows,
          .most = std::max(bench.gpu->most_rows() / 16, kLeastRows),
          .time = [=](u64 rows, u32 repeats) { return builder->time(method, keys(rows), repeats); },
          .check = [=](u64 rows) { return builder->check(method, keys(rows)); }};
    };
  };
  return {{by_skew("join-build", "A join's build, by its skew"),
           skew_steps(),
           {{"chained by atomics", by(BuildMethod::Chained)},
            {"count, prefix sum and scatter", by(BuildMethod::Scattered)},
            {"radix sort", by(BuildMethod::Sorted)}}}};
}

}  // namespace sluice::lab
