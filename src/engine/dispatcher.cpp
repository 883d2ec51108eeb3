#include "engine/dispatcher.h"

#include <chrono>
#include <numeric>

#include "base/error.h"
#include "cpu/cpu.h"
#include "gpu/jobs.h"
#include "route/estimate.h"
#include "route/rule.h"

namespace sluice::engine {
namespace {

u64 live_rows(const plan::Groups& groups) {
  if (groups.count == 0) return 0;
  const Buffer<u64>& counts = groups.measures.front().front();
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace

Dispatcher::Dispatcher(Backend backend, Mode mode, Devices& devices, Workers& workers)
    : backend_(backend), mode_(mode), devices_(devices), workers_(workers) {
  if (forces_gpu()) std::ignore = devices.open(backend);
}

void Dispatcher::begin_scan(Schema columns, bool kept) {
  ++scan_;
  columns_ = std::move(columns);
  kept_ = kept;
  host_reason_.clear();
}

void Dispatcher::refuse_if_forced(const std::string& reason) const {
  if (forces_gpu())
    fail(ErrorKind::Backend, "{} cannot run this query: {}", name_of(backend_), reason);
}

void Dispatcher::require_host(const plan::Refusal& refusal) {
  const std::string reason = refusal.describe(columns_);
  refuse_if_forced(reason);
  host_reason_ = fmt::format("No kernel can run this: {}.", reason);
}

void Dispatcher::record_copy(u64 rows) {
  report_.add({scan_, "cpu", "copy", rows, rows, rows, {}, {"The columns are taken as they are."}});
}

bool Dispatcher::wants_gpu(const plan::Scan& scan, Stage& stage) const {
  if (backend_ != Backend::Auto) {
    stage.reasons.emplace_back("This back end was asked for.");
    return forces_gpu();
  }
  const auto stay = host_reason_.empty() ? route::reason_to_stay_on_cpu(scan, kept_) : host_reason_;
  stage.reasons.push_back(
      stay.value_or("The table is large and stays resident, which suits a GPU."));
  return !stay;
}

template <typename Output, typename Program>
Task<std::optional<Output>> Dispatcher::try_gpu(const Program& program, Stage& stage) {
  Backend backend = backend_;
  try {
    if (!forces_gpu()) backend = devices_.preferred();
    gpu::Gpu& gpu = devices_.open(backend);
    stage.estimate = route::estimate(program, workers_);
    auto job = gpu::prepare(program, stage.estimate, gpu);
    const u64 compiled = gpu.kernels_compiled();
    Output output;
    if (mode_ != Mode::Explain) output = co_await gpu::run(job, gpu);
    report_.kernels_compiled += gpu.kernels_compiled() - compiled;
    stage.backend = name_of(backend);
    stage.strategy = job.name();
    stage.reasons.push_back(job.reason());
    co_return output;
  } catch (const plan::Refusal& refusal) {
    const std::string reason = refusal.describe(columns_);
    refuse_if_forced(reason);
    stage.reasons.push_back(fmt::format("But {} cannot run it: {}.", name_of(backend), reason));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Backend) throw;
    devices_.reset();
    if (forces_gpu()) throw;
    stage.reasons.push_back(fmt::format("The CPU ran it, because {}.", error.what()));
  }
  co_return std::nullopt;
}

// A limit hides how many rows the filter keeps, so they are counted apart, off the query's clock.
Task<u64> Dispatcher::count_live_rows(const plan::SelectProgram& program,
                                      const plan::Selected& selected) {
  if (!program.limit) co_return selected.rows.size();
  if (program.scan.filters.empty()) co_return program.scan.rows;
  const auto start = std::chrono::steady_clock::now();
  plan::GroupProgram count{.scan = program.scan};
  count.measures.emplace_back();
  const plan::Groups groups = co_await cpu::run(count, workers_);
  report_.elapsed_ms -= milliseconds_since(start);
  co_return groups.failed_row ? selected.rows.size() : live_rows(groups);
}

template <typename Output, typename Program>
Task<Output> Dispatcher::dispatch(const Program& program, size_t pass) {
  const plan::Scan& scan = program.scan;
  Stage stage{.scan = scan_, .rows = scan.rows, .pass = pass};
  stage.rows_read = scan.rows_read();
  std::optional<Output> output;
  if (wants_gpu(scan, stage)) output = co_await try_gpu<Output>(program, stage);
  if (!output) {
    if (mode_ != Mode::Run) stage.estimate = route::estimate(program, workers_);
    stage.backend = name_of(Backend::Cpu);
    stage.strategy = cpu::strategy_of(program, workers_.size());
    stage.reasons.emplace_back("Each thread keeps its own state, so none contends.");
    output.emplace();
    if (mode_ != Mode::Explain) output = co_await cpu::run(program, workers_);
  }
  if (mode_ == Mode::Analyze) {
    if constexpr (std::is_same_v<Output, plan::Groups>) {
      stage.live_rows = live_rows(*output);
    } else {
      stage.live_rows = co_await count_live_rows(program, *output);
    }
  }
  report_.add(std::move(stage));
  co_return std::move(*output);
}

Task<plan::Groups> Dispatcher::run(const plan::GroupProgram& program, size_t pass) {
  return dispatch<plan::Groups>(program, pass);
}

Task<plan::Selected> Dispatcher::run(const plan::SelectProgram& program) {
  return dispatch<plan::Selected>(program, 0);
}

Report Dispatcher::finish() && {
  if (report_.stages.empty()) {
    report_.add({.backend = std::string(name_of(forces_gpu() ? backend_ : Backend::Cpu)),
                 .strategy = "none",
                 .estimate = {.density = 0},
                 .reasons = {"There are no rows to read."}});
  }
  report_.analyzed = mode_ == Mode::Analyze;
  return std::move(report_);
}

}  // namespace sluice::engine
