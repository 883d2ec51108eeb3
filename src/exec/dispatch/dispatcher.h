#pragma once

#include <string>

#include "base/workers.h"
#include "exec/dispatch/device_plan.h"
#include "exec/dispatch/report.h"
#include "exec/dispatch/router.h"
#include "exec/dispatch/scan_membership.h"
#include "gpu/relations/groups.h"

namespace sluice::exec {

enum class Mode : u8 {
  Run,
  Explain,  // Routes each program and returns no rows.
  Analyze,
};

// Takes a program's groups as threads make them. A part's slices come in turn, from one thread.
struct GroupReceiver {
  std::function<void(size_t parts)> expect;
  std::function<void(size_t part, physical::Groups slice)> take;
};

// Runs each program of a statement where the router says, and records where and why.
class Dispatcher {
 public:
  // Throws if a forced back end has no device. With a membership, scans are shared.
  Dispatcher(Mode mode, Router& router, Workers& workers, ScanMembership* membership = nullptr);

  struct ScanInfo {
    size_t pipeline = 0;
    const Table* table = nullptr;      // Null for rows that an operator has made.
    bool kept = false;                 // As in `route::Situation`.
    std::function<Schema()> names;     // Of its columns. Only a message needs them.
    std::vector<std::string> reasons;  // EXPLAIN adds these to its own.
  };

  [[nodiscard]] const Host& host() const { return router_.host(); }
  [[nodiscard]] size_t new_pipeline() { return ++pipelines_; }
  // The pipelines so far were those of subqueries.
  void begin_main_query() { report_.first_main_scan = pipelines_ + 1; }
  // What the programs that follow read.
  void begin_scan(ScanInfo scan);
  // That scan's programs can run only on the device. They throw a `Refusal` if it cannot.
  void bind_scan_to_device();
  [[nodiscard]] DevicePlan& device_plan() { return device_plan_; }
  // For a step of that scan that has only a kernel. A build has keys.
  void record_on_device(std::string_view strategy, const physical::GroupProgram& step,
                        u64 live_rows, double ms, std::string_view reason);
  // These two let a tree that runs again be reported once.
  [[nodiscard]] size_t stages() const { return report_.stages.size(); }
  void forget_stages_from(size_t first) { report_.stages.resize(first); }

  // The program must outlive the task.
  // This one returns the first row that failed, and then the receiver gets nothing.
  Task<std::optional<u32>> run(const physical::GroupProgram& program, size_t pass,
                               const GroupReceiver& receiver);
  Task<std::optional<gpu::DeviceGroups>> run_to_columns(const physical::Grouping& grouping,
                                                        const physical::Pass& pass);
  Task<physical::Selected> run(const physical::SelectProgram& program);
  // Says in `stage` where it ran. Under EXPLAIN, only phase 2 finds nothing: its route needs the
  // rest.
  Task<physical::Searched> run(const physical::SearchProgram& program, Stage& stage);
  void record_search(const physical::Search& search, SearchReport found);

  // If so, programs find nothing, and nothing should be computed from that.
  [[nodiscard]] bool only_explains() const { return mode_ == Mode::Explain; }
  [[nodiscard]] bool analyzes() const { return mode_ == Mode::Analyze; }
  [[nodiscard]] bool explains() const { return mode_ != Mode::Run; }
  // Whether the first search of a column is worth its signatures. Otherwise the second is.
  [[nodiscard]] bool signs_at_once() const {
    return explains() || (traits_.kept && (forces_gpu() || router_.policy() == Policy::Threshold));
  }
  [[nodiscard]] bool forces_gpu() const { return router_.forces_gpu(); }
  // If not, this statement will have ended before one is open.
  [[nodiscard]] bool may_use_gpu() const {
    return forces_gpu() ||
           (router_.backend() == Backend::Auto && router_.devices().opened() != nullptr);
  }
  // Notes what a forced device lacks.
  void narrow(physical::PlanningContext& context) const;
  // For work that no kernel can do. Throws if a GPU was forced.
  void require_host(const physical::Refusal& refusal);
  // For work that a forced GPU leaves to the CPU.
  void announce_if_forced(std::string_view work, std::string_view why) const;
  // For a table that is copied without computing anything.
  void record_copy(u64 rows);
  // For a pass that sorts its rows in place of a program.
  void record_sort(u64 rows);
  // For rows of this scan that no program will see, because a file's statistics ruled them out.
  void record_skipped(size_t pipeline, u64 rows) { report_.skipped.push_back({pipeline, rows}); }
  void take_off_clock(double ms) { report_.elapsed_ms -= ms; }
  void record_plan(std::string tree) { report_.plan = std::move(tree); }
  // Such as "private-table on cuda".
  [[nodiscard]] std::vector<std::string> routes_of(size_t pipeline) const;

  [[nodiscard]] Report finish() &&;

 private:
  [[nodiscard]] Stage stage_of(const physical::Scan& scan, size_t pass) const;
  template <typename Program>
  [[nodiscard]] Route<Program> route_of(const Program& program);
  template <typename Output, typename Program>
  Task<Output> dispatch(const Program& program, Route<Program>& route, Stage& stage);
  using GroupRoute = Route<physical::GroupProgram>;
  Task<physical::GroupParts> find_groups(const physical::GroupProgram& program,
                                         std::optional<GroupRoute>& route, Stage& stage);
  template <typename Program>
  void conclude(const Program& program, const Route<Program>& route, Stage& stage);
  template <typename Output, typename Program>
  Task<std::optional<Output>> try_gpu(Route<Program>& route, Stage& stage);
  template <typename Output, typename Program>
  Task<Output> run_on_cpu(const Program& program, Route<Program>& route, Stage& stage);
  template <typename Program>
  void record(const Route<Program>& route, Stage& stage) const;
  Task<u64> count_live_rows(const physical::SelectProgram& program,
                            const physical::Selected& selected);
  Task<Done> count_groups(physical::GroupProgram program, Stage& stage);
  [[nodiscard]] bool may_share_scan() const;
  void refuse_if_forced(const physical::Refusal& refusal) const;

  Mode mode_;
  Router& router_;
  Workers& workers_;
  ScanMembership* membership_;
  Report report_;
  size_t pipelines_ = 0;
  ScanInfo scan_;
  ScanTraits traits_;
  DevicePlan device_plan_{router_};
};

}  // namespace sluice::exec
