#include "exec/dispatch/router.h"

#include <bit>

#include "base/error.h"
#include "base/stopwatch.h"
#include "cpu/cpu.h"
#include "gpu/refusals.h"
#include "route/estimate.h"
#include "route/search.h"

namespace sluice::exec {
namespace {

using route::Tier;
using State = route::GpuOffer::State;
using Why = route::Decision::Why;

gpu::GroupJob prepare(const physical::GroupProgram& program, const route::GpuPlan& plan,
                      const gpu::Limits& limits) {
  return gpu::prepare(program, *plan.grouping, limits);
}

template <typename Program>
auto prepare(const Program& program, const route::GpuPlan& /*plan*/, const gpu::Limits& limits) {
  return gpu::prepare(program, limits);
}

template <typename Program>
const physical::Scan& input_of(const Program& program) {
  return program.scan;
}

gpu::DeviceStrings input_of(const physical::SearchProgram& program) {
  return gpu::strings_of(program);
}

double stored_bytes(const physical::Scan& scan, const route::Workload& work) {
  return work.bytes() * scan.rows;
}

double stored_bytes(const gpu::DeviceStrings& strings, const route::Workload& /*work*/) {
  return static_cast<double>(strings.bytes_before(strings.size));
}

const gpu::Limits& limits_of(const OpenGpu* open) {
  return open != nullptr ? open->gpu.limits() : route::kTypicalGpu;
}

u64 warm_up_key(const physical::Scan& scan, const route::Workload& work) {
  u64 key = work.shape;
  for (const physical::Leaf& leaf : scan.leaves)
    key = std::rotl(key, 17) ^ std::hash<ColumnPtr>()(leaf.column);
  return key;
}

// One kernel serves every search, so its shape does not count.
u64 warm_up_key(const gpu::DeviceStrings& strings, const route::Workload& /*work*/) {
  return std::hash<const void*>()(strings.owner.get());
}

template <typename Program>
auto job_of(const Program& program, const route::Rates& rates, const gpu::Limits& limits) {
  const route::Workload work = route::workload_of(program, route::estimate(program, nullptr));
  return prepare(program, route::plan_gpu(program, work, limits, rates).front(), limits);
}

template <typename Program>
void start_compiling(const Program& program, const route::Rates& rates, gpu::Gpu& gpu) try {
  gpu.compile_ahead(job_of(program, rates, gpu.limits()).kernel.source);
} catch (const physical::Refusal&) {
  return;  // Its own rehearsal ends on that.
}

template <typename Program>
Task<Done> rehearse(const Program& program, route::Rates rates, gpu::Gpu& gpu) {
  auto job = job_of(program, rates, gpu.limits());
  // A launch would wait for the compiler first.
  if constexpr (!std::is_same_v<Program, physical::SearchProgram>) {
    std::vector<ColumnPtr> columns;
    for (const physical::Leaf& leaf : program.scan.leaves) columns.push_back(leaf.column);
    if (!program.scan.row_groups) co_await gpu.upload(std::move(columns));
  }
  co_await gpu::run(job, gpu);
  co_return Done{};
}

}  // namespace

Router::Router(Options options, Workers& workers, const Host& host)
    : host_(host),
      backend_(options.backend),
      policy_(options.policy),
      on_notice_(std::move(options.on_notice)),
      workers_(workers),
      profile_(host.load_profile
                   ? host.load_profile([this](std::string_view notice) { notify(notice); })
                   : std::nullopt),
      devices_(options, host.find_adapters) {}

void Router::notify(std::string_view notice) const {
  if (on_notice_) on_notice_(notice);
}

// A warm-up's thread may not call `on_notice`, so what it finds waits for a statement.
void Router::pass_on_notices() {
  for (const std::string& notice : devices_.take_notices()) notify(notice);
}

void Router::note_failure(const Error& error, std::string_view consequence) {
  devices_.note_failure(error, consequence);
  pass_on_notices();
}

void Router::end_statement() {
  warm_ups_.end_statement();
  pass_on_notices();
}

void Router::switch_to(Backend backend) {
  warm_ups_.interrupt();
  backend_ = backend;
  devices_.switch_to(backend);
}

bool Router::look_for_gpu() try {
  devices_.open();
  return true;
} catch (const Error&) {
  return false;
}

void Router::request_upload(u64 key, std::vector<ColumnPtr> columns) {
  const auto upload = [columns = std::move(columns)](OpenGpu& open) {
    return open.gpu.upload(columns);
  };
  warm_ups_.request(key, {[](Workers&) {}, upload});
}

route::Rates Router::rates_for(const OpenGpu* open) const {
  route::Rates rates{.threads = workers_.size()};
  if (profile_) rates.cpu = profile_->cpu;
  if (open != nullptr) {
    const route::GpuRates* const measured =
        profile_ ? profile_->measured(open->backend, open->adapter.name) : nullptr;
    rates.gpu =
        measured != nullptr ? *measured : route::built_in_rates(open->backend, open->adapter.kind);
  } else if (profile_ && !profile_->gpus.empty()) {
    rates.gpu = profile_->gpus.front().rates;
  }
  return host_.adjust_rates ? host_.adjust_rates(rates) : rates;
}

void Router::check_profile_against(const OpenGpu& open) {
  if (std::exchange(profile_checked_, true) || !profile_ || forces_gpu() ||
      profile_->measured(open.backend, open.adapter.name) != nullptr)
    return;
  notify(fmt::format(
      "the profile is stale: it has no figures for {} through {}, so built-in ones are used; "
      "`sluice calibrate` renews it",
      open.adapter.name, name_of(open.backend)));
}

route::Decision Router::decide(const route::Situation& situation, bool forced) const {
  if (forced) {
    route::Decision decision = route::predict(situation, history_);
    decision.tier = Tier::Gpu;
    decision.why = Why::Asked;
    return decision;
  }
  route::Decision decision = policy_ == Policy::Threshold
                                 ? route::decide_threshold(situation, history_)
                                 : route::decide_calibrated(situation, history_);
  if (backend_ == Backend::Cpu) decision.why = Why::Asked;
  return decision;
}

template <typename Program>
void Router::describe(const Program& program, const physical::Estimate& estimate,
                      Route<Program>& route) const {
  route::Situation& situation = route.situation;
  situation.work = route::workload_of(program, estimate);
  situation.rates = rates_for(nullptr);
  situation.calling_thread = route::plan_cpu(program, situation.work, 1, situation.rates.cpu);
  situation.pool = route::plan_cpu(program, situation.work, workers_.size(), situation.rates.cpu);
}

template <typename Program>
void Router::consult_gpu(const Program& program, const ScanTraits& traits, Route<Program>& route) {
  route::Situation& situation = route.situation;
  route::GpuOffer offer;
  if (traits.refusal) {
    offer.refusals.push_back(*traits.refusal);
    situation.gpu = std::move(offer);
    return;
  }
  // Within what a cold query may lose against the CPU: a millisecond and a tenth.
  route.lease = warm_ups_.lease(0.7 + (situation.pool.ms / 25));
  route.gpu = route.lease ? devices_.opened() : nullptr;
  if (route.gpu != nullptr) {
    check_profile_against(*route.gpu);
    route.gpu_backend = route.gpu->backend;
    situation.rates = rates_for(route.gpu);
    const gpu::Residency::Absent absent = route.gpu->gpu.residency().absent_from(input_of(program));
    offer.upload_bytes = static_cast<double>(absent.bytes);
    offer.streamed_bytes = static_cast<double>(absent.streamed_bytes);
  } else {
    offer.state = devices_.is_absent() ? State::Absent : State::Unopened;
    offer.compiled = offer.state == State::Absent;
    if (offer.state == State::Unopened)
      offer.upload_bytes = stored_bytes(input_of(program), situation.work);
  }
  if (offer.state != State::Absent &&
      (!route.lease || warm_ups_.is_pending(warm_up_key(input_of(program), situation.work))))
    offer.state = State::WarmingUp;
  try {
    offer.plans = route::plan_gpu(program, situation.work, limits_of(route.gpu), situation.rates);
  } catch (physical::Refusal& refusal) {
    offer.refusals.push_back(std::move(refusal));
  }
  situation.gpu = std::move(offer);
}

// Only the kernel's text tells whether it is refused, and whether it has been compiled.
template <typename Program>
void Router::write_job(const Program& program, const ScanTraits& traits,
                       Route<Program>& route) const {
  route::GpuOffer& offer = *route.situation.gpu;
  if (offer.plans.empty()) return;
  const Stopwatch watch;
  const gpu::Limits& limits = limits_of(route.gpu);
  try {
    route.job.emplace(prepare(program, offer.plans.front(), limits));
    if (route.gpu != nullptr) {
      offer.compiled = route.gpu->gpu.has_compiled(route.job->kernel.source);
      offer.stored = !offer.compiled && route.gpu->gpu.has_stored(route.job->kernel.source);
    }
  } catch (physical::Refusal& refusal) {
    if constexpr (!std::is_same_v<Program, physical::SearchProgram>) {
      if (traits.explains) offer.refusals = gpu::every_refusal(program, limits);
    }
    offer.refusals.insert(offer.refusals.begin(), std::move(refusal));
  }
  route.prepare_ms = watch.ms();
}

template <typename Program>
Route<Program> Router::route(const Program& program, const ScanTraits& traits) {
  const bool forced = forces_gpu() || traits.on_device || traits.follows_plan;
  const bool is_automatic = backend_ == Backend::Auto && !forced;
  // It may have failed under another query of the shared scan.
  if (forces_gpu() && devices_.opened() == nullptr) devices_.open();
  // The CPU needs no statistics, so a query that may stay there does not wait for them.
  bool measures = traits.explains || forced || (is_automatic && policy_ == Policy::Threshold);
  while (true) {
    Route<Program> route{.situation = {.kept = traits.kept}};
    const route::Estimated estimate = route::estimate(program, measures ? &workers_ : nullptr);
    route.guessed = estimate.guessed;
    describe(program, estimate, route);
    const bool may_use_gpu =
        is_automatic ? measures || (!devices_.is_absent() &&
                                    route::is_worth_asking_a_gpu(route.situation, history_))
                     : forced;
    if (may_use_gpu) consult_gpu(program, traits, route);
    route.decision = decide(route.situation, forced);
    if (may_use_gpu && (route.decision.tier == Tier::Gpu || traits.explains)) {
      write_job(program, traits, route);
      route.decision = decide(route.situation, forced);
    }
    if (route.decision.tier == Tier::Gpu && !forced && (route.guessed || route.gpu == nullptr)) {
      // It is worth waiting for what was only assumed.
      route.lease.reset();
      look_for_gpu();
      measures = true;
      continue;
    }
    if (route.decision.tier != Tier::Gpu) route.lease.reset();
    return route;
  }
}

template <typename Program>
void Router::fall_back(Route<Program>& route) const {
  route.lease.reset();
  route::Situation on_cpu = route.situation;
  on_cpu.gpu.reset();
  route.decision.tier = route::predict(on_cpu, history_).tier;
  route.decision.why = route.situation.gpu->refusals.empty() ? Why::Failed : Why::Refused;
}

template <typename Program>
void Router::enter_shared_scan(const Program& program, Route<Program>& route) const {
  // The others may read row groups that this program skips.
  const unsigned threads = cpu::busy_threads({.rows = program.scan.rows}, workers_.size());
  if (route.decision.tier == Tier::Pool || threads == 1) return;
  route.situation.pool.threads = threads;
  constexpr auto kPool = static_cast<size_t>(Tier::Pool);
  route.decision.predictions[kPool] = route::predict(route.situation, history_).of(Tier::Pool);
  route.decision.tier = Tier::Pool;
  if (route.decision.why != Why::Failed) route.decision.why = Why::ScanMembership;
}

template <typename Program>
void Router::learn(const Program& program, const Route<Program>& route, double ms,
                   bool may_warm_up) {
  const route::Decision& decision = route.decision;
  const route::Situation& situation = route.situation;
  const route::Prediction& prediction = *decision.of(decision.tier);
  const bool on_gpu = decision.tier == Tier::Gpu;
  if (!on_gpu || situation.gpu->compiled) {
    history_.observe(situation.work.shape, prediction.way, prediction.profile_ms,
                     ms + (on_gpu ? route.prepare_ms : 0));
  }
  if (!situation.gpu || !situation.gpu->refusals.empty()) return;
  const u64 key = warm_up_key(input_of(program), situation.work);
  if (on_gpu) {
    warm_ups_.note_success(key);
    return;
  }
  // A guess may be all that kept the program from the GPU.
  const bool wanted = decision.wants_warm_up ||
                      (route.guessed && situation.kept && situation.gpu->state != State::WarmingUp);
  if (!wanted || !may_warm_up || !warm_ups_.is_earned(key, ms)) return;
  const auto copy = std::make_shared<const Program>(program);
  warm_ups_.request(
      key, {[copy](Workers& workers) { std::ignore = route::estimate(*copy, &workers); },
            [copy, this](OpenGpu& open) { return rehearse(*copy, rates_for(&open), open.gpu); },
            [copy, this](OpenGpu& open) { start_compiling(*copy, rates_for(&open), open.gpu); }});
}

template Route<physical::GroupProgram> Router::route(const physical::GroupProgram&,
                                                     const ScanTraits&);
template Route<physical::SelectProgram> Router::route(const physical::SelectProgram&,
                                                      const ScanTraits&);
template Route<physical::SearchProgram> Router::route(const physical::SearchProgram&,
                                                      const ScanTraits&);
template void Router::fall_back(Route<physical::SearchProgram>&) const;
template void Router::fall_back(Route<physical::GroupProgram>&) const;
template void Router::fall_back(Route<physical::SelectProgram>&) const;
template void Router::enter_shared_scan(const physical::GroupProgram&,
                                        Route<physical::GroupProgram>&) const;
template void Router::enter_shared_scan(const physical::SelectProgram&,
                                        Route<physical::SelectProgram>&) const;
template void Router::learn(const physical::GroupProgram&, const Route<physical::GroupProgram>&,
                            double, bool);
template void Router::learn(const physical::SelectProgram&, const Route<physical::SelectProgram>&,
                            double, bool);
template void Router::learn(const physical::SearchProgram&, const Route<physical::SearchProgram>&,
                            double, bool);

}  // namespace sluice::exec
