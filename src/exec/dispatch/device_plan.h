// Decides whether a statement keeps its relations on the GPU, and holds the device while it does.
// Whatever goes wrong there, the host can take over: a tree then runs again from its tables.
#pragma once

#include <string>

#include "base/stopwatch.h"
#include "exec/dispatch/router.h"
#include "logical/plan.h"

namespace sluice::exec {

class DevicePlan {
 public:
  explicit DevicePlan(Router& router) : router_(router) {}
  DevicePlan(const DevicePlan&) = delete;
  DevicePlan& operator=(const DevicePlan&) = delete;
  ~DevicePlan() { release(); }

  void begin(logical::Plan& plan, Workers& workers);
  // After a statement that gave its answer.
  void end();

  // Whether operators should use the device.
  [[nodiscard]] bool is_on() const { return is_on_; }
  // Whether they may in a later run. A warm-up for one scan would only keep the device from them.
  [[nodiscard]] bool is_expected() const { return is_expected_; }
  // Whether any has used it.
  [[nodiscard]] bool has_device() const { return lease_ != nullptr; }
  [[nodiscard]] gpu::Gpu& gpu();
  [[nodiscard]] u64 kernels_compiled() const { return kernels_compiled_; }

  // In a handler, while it has the device. Throws again unless the host should take over.
  void recover();
  // A run on the host has shown that the device would be slower.
  void rule_out() { is_unsuited_ = true; }
  // The host takes over for the rest of the statement, whose time then says nothing.
  void leave(std::string cause);
  // Of the host's taking over, if it has.
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  // Starts to upload them if not.
  [[nodiscard]] bool are_resident(std::vector<ColumnPtr> columns, u64 shape);
  void release();

  Router& router_;
  bool is_on_ = false;
  bool is_expected_ = false;
  WarmUps::Lease lease_;
  std::optional<u64> shape_;  // If the statement's time is worth remembering.
  Stopwatch watch_;
  u64 compiled_before_ = 0;
  u64 kernels_compiled_ = 0;
  bool is_unsuited_ = false;
  std::string cause_;
};

}  // namespace sluice::exec
