#include "engine/dispatcher.h"

#include <numeric>

#include "base/error.h"
#include "base/stopwatch.h"
#include "cpu/cpu.h"
#include "expr/spelling.h"

namespace sluice::engine {
namespace {

using route::Tier;

std::span<const u64> rows_in(const plan::Groups& groups) {
  return groups.count == 0 ? std::span<const u64>() : groups.measures.front().front();
}

u64 live_rows(const plan::Groups& groups) {
  const std::span<const u64> counts = rows_in(groups);
  return std::reduce(counts.begin(), counts.end());
}

}  // namespace

Dispatcher::Dispatcher(Mode mode, Router& router, Workers& workers, cpu::Seat* seat)
    : mode_(mode), router_(router), workers_(workers), seat_(seat) {
  if (forces_gpu()) router.devices().open();
  if (mode == Mode::Run || router.backend() != Backend::Auto) return;
  // The guards' verdicts are about the real device. The query itself would not wait for it.
  const Stopwatch watch;
  router.look_for_gpu();
  report_.elapsed_ms -= watch.ms();
}

void Dispatcher::begin_scan(const Table* table, Schema columns, bool kept) {
  ++scan_;
  table_ = table;
  columns_ = std::move(columns);
  facts_ = {.kept = kept, .explains = mode_ != Mode::Run};
}

void Dispatcher::refuse_if_forced(const plan::Refusal& refusal) const {
  if (!forces_gpu()) return;
  fail(ErrorKind::Backend, "{} cannot run this query: {}", name_of(router_.backend()),
       refusal.describe(columns_));
}

void Dispatcher::require_host(const plan::Refusal& refusal) {
  refuse_if_forced(refusal);
  facts_.refusal = refusal;
}

void Dispatcher::record_copy(u64 rows) {
  report_.add({scan_, "cpu", "copy", rows, rows, rows, {}, {"The columns are taken as they are."}});
}

template <typename Output, typename Program>
Task<std::optional<Output>> Dispatcher::try_gpu(Route<Program>& route, Stage& stage) {
  std::vector<plan::Refusal>& refusals = route.situation.gpu->refusals;
  if (!refusals.empty()) refuse_if_forced(refusals.front());
  if (mode_ == Mode::Explain) co_return Output{};
  gpu::Gpu& gpu = route.gpu->gpu;
  try {
    router_.warm_ups().interrupt();
    const u64 compiled = gpu.kernels_compiled();
    Output output = co_await gpu::run(*route.job, gpu);
    report_.kernels_compiled += gpu.kernels_compiled() - compiled;
    if (gpu.kernels_compiled() != compiled) route.situation.gpu->compiled = false;
    co_return output;
  } catch (const plan::Refusal& refusal) {
    refuse_if_forced(refusal);
    refusals.push_back(refusal);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Backend) throw;
    router_.devices().close();
    if (forces_gpu()) throw;
    stage.reasons.push_back(fmt::format("The failure: {}.", error.what()));
    router_.notify(fmt::format("{}; the query runs again on the CPU", error.what()));
  }
  router_.fall_back(route);
  co_return std::nullopt;
}

template <typename Output, typename Program>
Task<Output> Dispatcher::run_on_cpu(const Program& program, Route<Program>& route, Stage& stage) {
  route::Decision& decision = route.decision;
  cpu::Seat* const seat = table_ != nullptr && cpu::can_share(program) ? seat_ : nullptr;
  if (seat != nullptr) {
    router_.join_company(program, route);
    seat->prepare(table_, decision.of(decision.tier)->ms());
  }
  const Stopwatch watch;
  Workers& threads = seat != nullptr ? workers_ : router_.threads_of(decision.tier);
  Output output = co_await cpu::run(program, threads, seat);
  const cpu::Seat::Bill bill = seat != nullptr ? seat->bill() : cpu::Seat::Bill();
  stage.actual_ms = watch.ms() - bill.others_ms;
  stage.queries_in_scan = bill.queries;
  co_return output;
}

template <typename Program>
void Dispatcher::record(const Route<Program>& route, Stage& stage) const {
  const route::Situation& situation = route.situation;
  stage.tier = route.decision.tier;
  const bool on_gpu = stage.tier == Tier::Gpu;
  const route::CpuPlan& cpu = stage.tier == Tier::Pool ? situation.pool : situation.calling_thread;
  const std::string_view gpu_name = route.gpu_backend ? name_of(*route.gpu_backend) : "gpu";
  stage.backend = on_gpu ? gpu_name : name_of(Backend::Cpu);
  stage.strategy = on_gpu ? situation.gpu->plans.front().strategy : cpu.strategy;
  if (mode_ == Mode::Run && !router_.wants_reasons()) return;

  stage.estimate = situation.work.estimate;
  stage.predicted_ms = route.decision.of(stage.tier)->ms();
  stage.gpu_name = gpu_name;
  stage.explanation = route::explain(situation, route.decision, columns_, gpu_name);
  stage.reasons.insert(stage.reasons.begin(), stage.explanation.choice);
  for (const route::Verdict& verdict : stage.explanation.guards) {
    if (!verdict.sentence.empty()) stage.reasons.push_back(verdict.sentence);
  }
  stage.reasons.push_back(on_gpu ? route.job->reason()
                                 : "Each thread keeps its own state, so none contends.");
}

// A limit hides how many rows the filter keeps, so they are counted apart, off the query's clock.
Task<u64> Dispatcher::count_live_rows(const plan::SelectProgram& program,
                                      const plan::Selected& selected) {
  if (!program.limit) co_return selected.rows.size();
  if (program.scan.filters.empty()) co_return program.scan.rows;
  const Stopwatch watch;
  plan::GroupProgram count{.scan = program.scan};
  count.measures.emplace_back();
  const plan::Groups groups = co_await cpu::run(count, workers_);
  report_.elapsed_ms -= watch.ms();
  co_return groups.failed_row ? selected.rows.size() : live_rows(groups);
}

template <typename Output, typename Program>
Task<Output> Dispatcher::dispatch(const Program& program, size_t pass) {
  Stage stage{.scan = scan_,
              .rows = program.scan.rows,
              .rows_read = program.scan.rows_read(),
              .pass = pass};
  Route<Program> route = router_.route(program, facts_);

  const Stopwatch watch;
  std::optional<Output> output;
  if (route.decision.tier == Tier::Gpu) output = co_await try_gpu<Output>(route, stage);
  stage.actual_ms = watch.ms();
  if (!output && mode_ != Mode::Explain)
    output = co_await run_on_cpu<Output>(program, route, stage);
  record(route, stage);
  if (mode_ != Mode::Explain) router_.learn(program, route, stage.actual_ms);

  if (mode_ == Mode::Analyze) {
    if constexpr (std::is_same_v<Output, plan::Groups>) {
      stage.live_rows = live_rows(*output);
      stage.groups = output->count;
      for (const u64 rows : rows_in(*output))
        stage.hottest_rows = std::max(stage.hottest_rows, rows);
    } else {
      stage.hottest_rows = stage.live_rows = co_await count_live_rows(program, *output);
      stage.groups = std::min<u64>(stage.live_rows, 1);
    }
  }
  report_.add(std::move(stage));
  co_return std::move(output).value_or(Output{});
}

Task<plan::Groups> Dispatcher::run(const plan::GroupProgram& program, size_t pass) {
  return dispatch<plan::Groups>(program, pass);
}

Task<plan::Selected> Dispatcher::run(const plan::SelectProgram& program) {
  return dispatch<plan::Selected>(program, 0);
}

void Dispatcher::announce_if_forced(std::string_view what) const {
  if (!forces_gpu() || only_explains()) return;
  router_.notify(
      fmt::format("{} leaves part of a search to the CPU: {}", name_of(router_.backend()), what));
}

Task<plan::Searched> Dispatcher::run(const plan::SearchProgram& program, Stage& stage) {
  using Phase = plan::SearchProgram::Phase;
  // Signatures are built once, so there is nothing to warm up for.
  const ScanFacts facts{.kept = facts_.kept && program.phase != Phase::Sign,
                        .explains = facts_.explains};
  Route<plan::SearchProgram> route = router_.route(program, facts);
  if (forces_gpu() && !route.situation.gpu->refusals.empty()) {
    const plan::Refusal& refusal = route.situation.gpu->refusals.front();
    if (refusal.guard == plan::Guard::Divergence) {
      if (program.phase == Phase::Verify) announce_if_forced(refusal.describe(columns_));
      router_.fall_back(route);
    }
  }
  Stopwatch watch;
  std::optional<plan::Searched> output;
  if (route.decision.tier == Tier::Gpu) output = co_await try_gpu<plan::Searched>(route, stage);
  if (output && program.phase == Phase::Verify && !program.corpus->long_documents.empty())
    announce_if_forced(fmt::format("values over {} bytes", text::Corpus::kLongestOnGpu));
  if (only_explains() ? program.phase != Phase::Verify : !output) {
    watch = {};
    output = co_await cpu::run(
        program, only_explains() ? workers_ : router_.threads_of(route.decision.tier));
  }
  stage.actual_ms = watch.ms();
  record(route, stage);
  if (!only_explains()) router_.learn(program, route, stage.actual_ms);
  co_return std::move(output).value_or(plan::Searched{});
}

void Dispatcher::record_search(const plan::Search& search, SearchReport found) {
  if (!explains()) return;
  found.scan = scan_;
  found.predicate = spell(*search.source, columns_);
  report_.add(std::move(found));
}

Report Dispatcher::finish() && {
  if (report_.stages.empty()) {
    report_.add({.scan = scan_,
                 .backend = std::string(name_of(forces_gpu() ? router_.backend() : Backend::Cpu)),
                 .strategy = "none",
                 .estimate = {.density = 0},
                 .reasons = {"There are no rows to read."}});
  }
  report_.count_skipped_rows();
  report_.analyzed = mode_ == Mode::Analyze;
  return std::move(report_);
}

}  // namespace sluice::engine
