// Gathers what `src/route` decides by: estimates, the profile, observed times and the GPU's state.
#pragma once

#include <optional>
#include <type_traits>

#include "exec/dispatch/host.h"
#include "exec/dispatch/warm_ups.h"
#include "gpu/jobs.h"
#include "route/decision.h"
#include "route/plan_history.h"

namespace sluice::exec {

[[nodiscard]] constexpr bool is_gpu(Backend backend) {
  return backend != Backend::Auto && backend != Backend::Cpu;
}

// What the router knows of a scan beyond its program.
struct ScanTraits {
  bool kept = false;                         // As in `route::Situation`.
  std::optional<physical::Refusal> refusal;  // Why the planner keeps it from any GPU.
  bool explains = false;                     // If so, no work is spared that EXPLAIN would show.
  bool on_device = false;                    // Whether it reads relations that only a GPU has.
  bool follows_plan = false;                 // Whether it goes to the GPU because its plan has.
};

template <typename Program>
struct Route {
  using Job =
      std::conditional_t<std::is_same_v<Program, physical::GroupProgram>, gpu::GroupJob,
                         std::conditional_t<std::is_same_v<Program, physical::SelectProgram>,
                                            gpu::SelectJob, gpu::SearchJob>>;

  route::Situation situation;
  route::Decision decision;
  bool guessed = false;                // Whether a statistic was missing.
  std::optional<Backend> gpu_backend;  // Of the device that was consulted.
  // These three are set if the GPU is chosen.
  OpenGpu* gpu = nullptr;
  WarmUps::Lease lease;
  std::optional<Job> job;
  double prepare_ms = 0;  // Spent on writing the job.
};

class Router {
 public:
  // The host must outlive it.
  Router(Options options, Workers& workers, const Host& host);

  [[nodiscard]] Backend backend() const { return backend_; }
  [[nodiscard]] Policy policy() const { return policy_; }
  [[nodiscard]] bool forces_gpu() const { return is_gpu(backend_); }
  [[nodiscard]] bool wants_reasons() const { return host_.wants_reasons; }
  [[nodiscard]] const Host& host() const { return host_; }
  [[nodiscard]] Devices& devices() { return devices_; }
  [[nodiscard]] WarmUps& warm_ups() { return warm_ups_; }
  [[nodiscard]] route::PlanHistory& plans() { return plans_; }
  [[nodiscard]] route::Rates rates_for(const OpenGpu* open) const;
  [[nodiscard]] Workers& threads_of(route::Tier tier) {
    return tier == route::Tier::Pool ? workers_ : calling_thread_;
  }

  // The program must outlive the route. A forced GPU is chosen even if it refuses.
  template <typename Program>
  [[nodiscard]] Route<Program> route(const Program& program, const ScanTraits& traits);
  // Moves a route off the GPU, which has refused or failed.
  template <typename Program>
  void fall_back(Route<Program>& route) const;
  // Moves a route on the CPU to the pool, which wakes once for all that share a scan.
  template <typename Program>
  void enter_shared_scan(const Program& program, Route<Program>& route) const;
  // Takes in how long a route took, and starts any warm-up that it has earned.
  template <typename Program>
  void learn(const Program& program, const Route<Program>& route, double ms, bool may_warm_up);

  // A warm-up opens the device and uploads them, as far as there is room.
  void request_upload(u64 key, std::vector<ColumnPtr> columns);

  // Returns whether there is a GPU. Waits for any search.
  bool look_for_gpu();
  void notify(std::string_view notice) const;
  // Closes a GPU that failed under a query. The notice, if there is one, ends in `consequence`.
  void note_failure(const Error& error, std::string_view consequence);
  void end_statement();
  // Only between statements, and only for a host that takes the steps of warm-ups itself.
  void switch_to(Backend backend);

 private:
  template <typename Program>
  void describe(const Program& program, const physical::Estimate& estimate,
                Route<Program>& route) const;
  template <typename Program>
  void consult_gpu(const Program& program, const ScanTraits& traits, Route<Program>& route);
  template <typename Program>
  void write_job(const Program& program, const ScanTraits& traits, Route<Program>& route) const;
  [[nodiscard]] route::Decision decide(const route::Situation& situation, bool forced) const;
  void pass_on_notices();
  void check_profile_against(const OpenGpu& open);

  const Host& host_;
  Backend backend_;
  Policy policy_;
  std::function<void(std::string_view)> on_notice_;
  Workers& workers_;
  Workers calling_thread_{1};
  const std::optional<route::Profile> profile_;  // The stored one.
  bool profile_checked_ = false;
  route::History history_;
  route::PlanHistory plans_;
  Devices devices_;
  WarmUps warm_ups_{devices_, host_.starts_threads};
};

}  // namespace sluice::exec
