#include "exec/dispatch/dispatcher.h"

#include <numeric>

#include "base/error.h"
#include "base/stopwatch.h"
#include "cpu/cpu.h"
#include "function/spelling.h"
#include "route/estimate.h"

namespace sluice::exec {
namespace {

using route::Tier;

template <typename Job>
auto run_job(Job& job, gpu::Gpu& gpu, Workers& workers) {
  if constexpr (std::is_same_v<Job, gpu::GroupJob>) {
    return gpu::run(job, gpu, &workers);
  } else {
    return gpu::run(job, gpu);
  }
}

template <typename Program>
auto run_program(const Program& program, const route::Workload& work, Workers& workers,
                 cpu::ScanMember* member) {
  if constexpr (std::is_same_v<Program, physical::GroupProgram>) {
    return cpu::run(program, workers, member, work.estimate.density);
  } else {
    return cpu::run(program, workers, member);
  }
}

void add_reasons(const physical::GroupProgram& program, std::vector<std::string>& reasons) {
  const auto is_distinct = [](const physical::Measure& measure) {
    return measure.kind == physical::MeasureKind::Distinct;
  };
  if (std::ranges::any_of(program.measures, is_distinct))
    reasons.emplace_back("DISTINCT values go into one shared set, where a repeat is only read.");
  if (program.bitmap_filter)
    reasons.emplace_back("A first scan has found the buckets of values that hold each quantile.");
  if (program.top_n) {
    reasons.push_back(fmt::format("Groups that cannot be among the first {} are dropped as codes.",
                                  program.top_n->groups));
  }
}

// What EXPLAIN ANALYZE says of groups. Threads may add to it together.
class Tally {
 public:
  explicit Tally(Stage& stage) : stage_(stage) {
    stage.live_rows = stage.groups = stage.hottest_rows = 0;
  }

  void add(const physical::Groups& groups) {
    const u64 rows = std::reduce(groups.rows().begin(), groups.rows().end());
    const u64 hottest = std::ranges::max(groups.rows());
    const std::scoped_lock lock(mutex_);
    stage_.live_rows += rows;
    stage_.groups += groups.count;
    stage_.hottest_rows = std::max(stage_.hottest_rows, hottest);
  }

 private:
  Stage& stage_;
  std::mutex mutex_;
};

}  // namespace

Dispatcher::Dispatcher(Mode mode, Router& router, Workers& workers, ScanMembership* membership)
    : mode_(mode), router_(router), workers_(workers), membership_(membership) {
  if (forces_gpu()) router.devices().open();
  if (router.backend() == Backend::Auto) router.devices().require_named();
  if (mode == Mode::Run || router.backend() != Backend::Auto) return;
  // The guards' verdicts are about the real device. The query itself would not wait for it.
  const Stopwatch watch;
  router.look_for_gpu();
  report_.elapsed_ms -= watch.ms();
}

void Dispatcher::begin_scan(ScanInfo scan) {
  scan_ = std::move(scan);
  traits_ = {.kept = scan_.kept, .explains = mode_ != Mode::Run};
}

void Dispatcher::bind_scan_to_device() {
  std::ignore = device_plan_.gpu();
  traits_.on_device = true;
}

// Another statement would get the device meanwhile.
bool Dispatcher::may_share_scan() const {
  return membership_ != nullptr && scan_.table != nullptr && !device_plan_.has_device();
}

void Dispatcher::record_on_device(std::string_view strategy, const physical::GroupProgram& step,
                                  u64 live_rows, double ms, std::string_view reason) {
  Stage stage = stage_of(step.scan, 0);
  stage.tier = Tier::Gpu;
  stage.backend = stage.gpu_name = name_of(router_.devices().opened()->backend);
  stage.strategy = strategy;
  stage.live_rows = stage.hottest_rows = live_rows;
  stage.actual_ms = ms;
  if (explains() || router_.wants_reasons()) {
    stage.estimate = route::estimate(step, explains() ? &workers_ : nullptr);
    stage.reasons.insert(stage.reasons.begin(),
                         {"The plan keeps its relations on the device.", std::string(reason)});
    if (!step.keys.empty()) {
      stage.reasons.push_back(fmt::format("The hottest key has about {:.2g}% of the rows.",
                                          100 * stage.estimate.hottest_share));
    }
  }
  report_.add(std::move(stage));
}

std::vector<std::string> Dispatcher::routes_of(size_t pipeline) const {
  std::vector<std::string> routes;
  for (const Stage& stage : report_.stages) {
    std::string route = fmt::format("{} on {}", stage.strategy, stage.backend);
    if (stage.scan == pipeline && std::ranges::count(routes, route) == 0)
      routes.push_back(std::move(route));
  }
  return routes;
}

void Dispatcher::refuse_if_forced(const physical::Refusal& refusal) const {
  if (traits_.on_device || (forces_gpu() && device_plan_.has_device()))
    throw physical::Refusal{refusal.guard, refusal.reason, refusal.culprit};
  if (!forces_gpu()) return;
  fail(ErrorKind::Backend, "{} cannot run this query: {}", name_of(router_.backend()),
       refusal.describe(scan_.names()));
}

void Dispatcher::narrow(physical::PlanningContext& context) const {
  context.must_use_gpu = forces_gpu() || traits_.on_device;
  context.may_use_gpu = may_use_gpu();
  if (!context.must_use_gpu) return;
  const gpu::Limits& limits = router_.devices().open().gpu.limits();
  context.has_wide_atomics = limits.wide_atomics;
  context.buffer_words = limits.buffer_words();
}

void Dispatcher::require_host(const physical::Refusal& refusal) {
  refuse_if_forced(refusal);
  traits_.refusal = refusal;
}

void Dispatcher::record_copy(u64 rows) {
  std::vector<std::string> reasons = {"The columns are taken as they are."};
  reasons.insert(reasons.end(), scan_.reasons.begin(), scan_.reasons.end());
  report_.add({scan_.pipeline, "cpu", "copy", rows, rows, rows, {}, std::move(reasons)});
}

void Dispatcher::record_sort(u64 rows) {
  report_.add({scan_.pipeline,
               "cpu",
               "sort",
               rows,
               rows,
               rows,
               {},
               {"One sort finds the quantile of each of many groups."}});
}

template <typename Output, typename Program>
Task<std::optional<Output>> Dispatcher::try_gpu(Route<Program>& route, Stage& stage) {
  std::vector<physical::Refusal>& refusals = route.situation.gpu->refusals;
  if (!refusals.empty()) refuse_if_forced(refusals.front());
  if (mode_ == Mode::Explain) co_return Output{};
  gpu::Gpu& gpu = route.gpu->gpu;
  try {
    router_.warm_ups().interrupt();
    const u64 compiled = gpu.kernels_compiled();
    const u64 loaded = gpu.kernels_loaded();
    Output output = co_await run_job(*route.job, gpu, workers_);
    router_.devices().note_success();
    if (!device_plan_.has_device()) report_.kernels_compiled += gpu.kernels_compiled() - compiled;
    if (gpu.kernels_loaded() != loaded) route.situation.gpu->compiled = false;
    co_return output;
  } catch (const physical::Refusal& refusal) {
    refuse_if_forced(refusal);
    refusals.push_back(refusal);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Backend || device_plan_.has_device()) throw;
    router_.note_failure(error, forces_gpu() ? "" : "the query runs again on the CPU");
    if (forces_gpu()) throw;
    stage.reasons.push_back(fmt::format("The failure: {}.", error.what()));
  }
  router_.fall_back(route);
  co_return std::nullopt;
}

template <typename Output, typename Program>
Task<Output> Dispatcher::run_on_cpu(const Program& program, Route<Program>& route, Stage& stage) {
  route::Decision& decision = route.decision;
  const bool shares = may_share_scan() && cpu::can_share(program);
  cpu::ScanMember* const member = shares ? &membership_->member : nullptr;
  if (member != nullptr) {
    router_.enter_shared_scan(program, route);
    member->prepare(scan_.table, decision.of(decision.tier)->ms());
  }
  const Stopwatch watch;
  Workers& threads = member != nullptr ? workers_ : router_.threads_of(decision.tier);
  Output output = co_await run_program(program, route.situation.work, threads, member);
  const cpu::ScanMember::Bill bill = member != nullptr ? member->bill() : cpu::ScanMember::Bill();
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
  stage.explanation = route::explain(situation, route.decision, scan_.names(), gpu_name);
  stage.reasons.insert(stage.reasons.begin(), stage.explanation.choice);
  for (const route::Verdict& verdict : stage.explanation.guards) {
    if (!verdict.sentence.empty()) stage.reasons.push_back(verdict.sentence);
  }
  stage.reasons.push_back(on_gpu ? route.job->reason()
                                 : "Each thread keeps its own state, so none contends.");
}

// A limit hides rows and groups from a back end, so they are counted apart, off the query's clock.
Task<Done> Dispatcher::count_groups(physical::GroupProgram program, Stage& stage) {
  const Stopwatch watch;
  program.top_n.reset();
  program.measures.resize(1);
  const physical::GroupParts parts = co_await cpu::run(program, workers_);
  Tally tally(stage);
  const Workers::Body count = [&](size_t part, unsigned) {
    parts.make(part, [&](const physical::Groups& slice) { tally.add(slice); });
  };
  co_await workers_.run(parts.count, count);
  report_.elapsed_ms -= watch.ms();
  co_return Done{};
}

Task<u64> Dispatcher::count_live_rows(const physical::SelectProgram& program,
                                      const physical::Selected& selected) {
  if (!program.limit || traits_.on_device) co_return selected.rows.size();
  if (program.scan.filters.empty()) co_return program.scan.rows;
  Stage counted;
  physical::GroupProgram count{.scan = program.scan};
  co_await count_groups(std::move(count), counted);
  // It finds nothing if a row fails.
  co_return std::max<u64>(counted.live_rows, selected.rows.size());
}

Stage Dispatcher::stage_of(const physical::Scan& scan, size_t pass) const {
  return {.scan = scan_.pipeline,
          .rows = scan.rows,
          .rows_read = scan.rows_read(),
          .reasons = scan_.reasons,
          .pass = pass};
}

// The time of a plan's trial would say little if its scans still stayed on the CPU.
template <typename Program>
Route<Program> Dispatcher::route_of(const Program& program) {
  constexpr u32 kLeastRows = u32{1} << 18;
  ScanTraits traits = traits_;
  traits.follows_plan = device_plan_.is_on() && !forces_gpu() && !traits.on_device &&
                        router_.policy() != Policy::Threshold &&
                        program.scan.rows_read() >= kLeastRows;
  if (traits.follows_plan) std::ignore = device_plan_.gpu();
  Route<Program> route = router_.route(program, traits);
  if (!traits.follows_plan) return route;
  route.decision.why = route::Decision::Why::Plan;
  if (!route.situation.gpu->refusals.empty()) router_.fall_back(route);
  return route;
}

template <typename Output, typename Program>
Task<Output> Dispatcher::dispatch(const Program& program, Route<Program>& route, Stage& stage) {
  const Stopwatch watch;
  std::optional<Output> output;
  if (route.decision.tier == Tier::Gpu) output = co_await try_gpu<Output>(route, stage);
  stage.actual_ms = watch.ms();
  if (!output && mode_ != Mode::Explain)
    output = co_await run_on_cpu<Output>(program, route, stage);
  co_return std::move(output).value_or(Output{});
}

template <typename Program>
void Dispatcher::conclude(const Program& program, const Route<Program>& route, Stage& stage) {
  record(route, stage);
  if (mode_ != Mode::Explain)
    router_.learn(program, route, stage.actual_ms, !device_plan_.is_expected());
}

Task<physical::GroupParts> Dispatcher::find_groups(const physical::GroupProgram& program,
                                                   std::optional<GroupRoute>& route, Stage& stage) {
  route.emplace(route_of(program));
  if (may_share_scan() && route->decision.tier == Tier::Gpu && route->job &&
      gpu::can_share(program, route->job->strategy)) {
    route->lease.reset();
    const GpuScanMember::Request request{&program, scan_.table,
                                         route->decision.of(Tier::Gpu)->ms()};
    std::optional<GpuScanMember::Share> share =
        co_await membership_->gpu_member.wait_for_scan(request);
    if (share) {
      stage.actual_ms = share->ms;
      stage.queries_in_scan = share->queries;
      co_return std::move(share->groups);
    }
    // Others have had the device meanwhile, and it may have failed.
    route.emplace(route_of(program));
  }
  co_return co_await dispatch<physical::GroupParts>(program, *route, stage);
}

Task<std::optional<u32>> Dispatcher::run(const physical::GroupProgram& program, size_t pass,
                                         const GroupReceiver& receiver) {
  Stage stage = stage_of(program.scan, pass);
  std::optional<GroupRoute> taken;
  const physical::GroupParts parts = co_await find_groups(program, taken, stage);
  const GroupRoute& route = *taken;

  const Stopwatch watch;
  std::optional<Tally> tally;
  if (mode_ == Mode::Analyze) tally.emplace(stage);
  receiver.expect(parts.count);
  const Workers::Body deliver = [&](size_t part, unsigned) {
    parts.make(part, [&](physical::Groups slice) {
      if (tally) tally->add(slice);
      receiver.take(part, std::move(slice));
    });
  };
  // A few thousand groups from a device are taken sooner than sleeping threads would wake.
  const Tier tier = route.decision.tier;
  const bool shares = tier == Tier::Pool || (tier == Tier::Gpu && parts.count > 12);
  co_await router_.threads_of(shares ? Tier::Pool : Tier::CallingThread).run(parts.count, deliver);
  stage.actual_ms += watch.ms();
  conclude(program, route, stage);
  if (explains()) add_reasons(program, stage.reasons);
  if (tally && program.top_n && tier == Tier::Gpu && !traits_.on_device)
    co_await count_groups(program, stage);
  report_.add(std::move(stage));
  co_return parts.failed_row;
}

Task<std::optional<gpu::DeviceGroups>> Dispatcher::run_to_columns(
    const physical::Grouping& grouping, const physical::Pass& pass) {
  bind_scan_to_device();
  Stage stage = stage_of(pass.program.scan, 0);
  GroupRoute route = router_.route(pass.program, traits_);
  if (!route.job) throw std::move(route.situation.gpu.value().refusals.at(0));
  const Stopwatch watch;
  std::optional<gpu::DeviceGroups> groups =
      co_await gpu::run_to_columns(*route.job, grouping, pass, device_plan_.gpu());
  if (!groups) co_return std::nullopt;
  stage.actual_ms = watch.ms();
  stage.groups = groups->count;
  stage.hottest_rows = groups->most_rows;
  stage.live_rows = groups->live_rows;
  record(route, stage);
  if (explains()) {
    add_reasons(pass.program, stage.reasons);
    stage.reasons.emplace_back("The groups stay on the device.");
  }
  report_.add(std::move(stage));
  co_return groups;
}

Task<physical::Selected> Dispatcher::run(const physical::SelectProgram& program) {
  Stage stage = stage_of(program.scan, 0);
  Route<physical::SelectProgram> route = route_of(program);
  physical::Selected selected = co_await dispatch<physical::Selected>(program, route, stage);
  conclude(program, route, stage);
  if (mode_ == Mode::Analyze) {
    stage.hottest_rows = stage.live_rows = co_await count_live_rows(program, selected);
    stage.groups = std::min<u64>(stage.live_rows, 1);
  }
  report_.add(std::move(stage));
  co_return selected;
}

void Dispatcher::announce_if_forced(std::string_view work, std::string_view why) const {
  if (!forces_gpu() || only_explains()) return;
  const std::string_view cause = device_plan_.cause().empty() ? why : device_plan_.cause();
  router_.notify(
      fmt::format("{} leaves {} to the CPU: {}", name_of(router_.backend()), work, cause));
}

Task<physical::Searched> Dispatcher::run(const physical::SearchProgram& program, Stage& stage) {
  using Phase = physical::SearchProgram::Phase;
  constexpr std::string_view kPart = "part of a search";
  // Signatures are built once, so there is nothing to warm up for.
  const ScanTraits traits{.kept = traits_.kept && program.phase != Phase::Sign,
                          .explains = traits_.explains};
  Route<physical::SearchProgram> route = router_.route(program, traits);
  if (forces_gpu() && !route.situation.gpu->refusals.empty()) {
    const physical::Refusal& refusal = route.situation.gpu->refusals.front();
    if (refusal.guard == physical::Guard::Divergence) {
      if (program.phase == Phase::Verify)
        announce_if_forced(kPart, refusal.describe(scan_.names()));
      router_.fall_back(route);
    }
  }
  Stopwatch watch;
  std::optional<physical::Searched> output;
  if (route.decision.tier == Tier::Gpu) output = co_await try_gpu<physical::Searched>(route, stage);
  if (output && program.phase == Phase::Verify && !program.corpus->long_documents.empty())
    announce_if_forced(kPart, fmt::format("values over {} bytes", text::Corpus::kLongestOnGpu));
  if (only_explains() ? program.phase != Phase::Verify : !output) {
    watch = {};
    output = co_await cpu::run(
        program, only_explains() ? workers_ : router_.threads_of(route.decision.tier));
  }
  stage.actual_ms = watch.ms();
  record(route, stage);
  if (!only_explains()) router_.learn(program, route, stage.actual_ms, true);
  co_return std::move(output).value_or(physical::Searched{});
}

void Dispatcher::record_search(const physical::Search& search, SearchReport found) {
  if (!explains()) return;
  found.scan = scan_.pipeline;
  found.predicate = spell(*search.source, scan_.names());
  report_.add(std::move(found));
}

Report Dispatcher::finish() && {
  if (report_.stages.empty()) {
    report_.add({.scan = scan_.pipeline,
                 .backend = std::string(name_of(forces_gpu() ? router_.backend() : Backend::Cpu)),
                 .strategy = "none",
                 .estimate = {.density = 0},
                 .reasons = {"There are no rows to read."}});
  }
  report_.kernels_compiled += device_plan_.kernels_compiled();
  report_.count_skipped_rows();
  report_.analyzed = mode_ == Mode::Analyze;
  return std::move(report_);
}

}  // namespace sluice::exec
