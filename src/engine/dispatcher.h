#pragma once

#include <string>

#include "base/workers.h"
#include "engine/devices.h"
#include "engine/report.h"

namespace sluice::engine {

enum class Mode : u8 {
  Run,
  Explain,  // Routes each program and returns no rows.
  Analyze,
};

// Routes each program of a statement, runs it, and records where and why.
class Dispatcher {
 public:
  // Throws if a forced back end has no device.
  Dispatcher(Backend backend, Mode mode, Devices& devices, Workers& workers);

  // The programs that follow read one table. `kept` is as in `route::reason_to_stay_on_cpu`.
  void begin_scan(Schema columns, bool kept);
  // The program must outlive the task.
  Task<plan::Groups> run(const plan::GroupProgram& program, size_t pass);
  Task<plan::Selected> run(const plan::SelectProgram& program);

  // If so, programs find nothing, and nothing should be computed from that.
  [[nodiscard]] bool only_explains() const { return mode_ == Mode::Explain; }
  [[nodiscard]] bool forces_gpu() const {
    return backend_ != Backend::Auto && backend_ != Backend::Cpu;
  }
  // For work that no kernel can do. Throws if a GPU was forced.
  void require_host(const plan::Refusal& refusal);
  // For a table that is copied without computing anything.
  void record_copy(u64 rows);

  [[nodiscard]] Report finish() &&;

 private:
  template <typename Output, typename Program>
  Task<Output> dispatch(const Program& program, size_t pass);
  Task<u64> count_live_rows(const plan::SelectProgram& program, const plan::Selected& selected);
  template <typename Output, typename Program>
  Task<std::optional<Output>> try_gpu(const Program& program, Stage& stage);
  [[nodiscard]] bool wants_gpu(const plan::Scan& scan, Stage& stage) const;
  void refuse_if_forced(const std::string& reason) const;

  Backend backend_;
  Mode mode_;
  Devices& devices_;
  Workers& workers_;
  Report report_;
  size_t scan_ = 0;
  Schema columns_;
  bool kept_ = false;
  std::string host_reason_;
};

}  // namespace sluice::engine
