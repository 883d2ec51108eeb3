// Small groupings that arrive together, and are bound for the GPU, share one kernel there.
//
// Each waits as a member, and whoever runs them calls `scan_together` once all of them wait. No
// query waits for such a kernel to compile: until it has, and wherever it would not pay, a member's
// wait ends with nothing, and its query scans alone.
#pragma once

#include "exec/dispatch/router.h"

namespace sluice::exec {

class GpuScanMember final : public Pending {
 public:
  struct Request {
    const physical::GroupProgram* program = nullptr;
    const Table* table = nullptr;
    double alone_ms = 0;  // As predicted. Members split a scan's time in proportion.
  };
  struct Share {
    physical::GroupParts groups;
    u32 queries = 0;
    double ms = 0;
  };

  // The caller must hold no lease on the device.
  Task<std::optional<Share>> wait_for_scan(Request request);
  void end_wait(std::optional<Share> share = std::nullopt);
  [[nodiscard]] bool is_waiting() const { return request_.program != nullptr; }
  [[nodiscard]] const Request& request() const { return request_; }

  bool poll() override { return !is_waiting(); }
  void wait() override {}

 private:
  Request request_;
  std::optional<Share> share_;
};

// Ends the wait of every member, unless it throws. The task must end, or be destroyed, before their
// queries are.
Task<Done> scan_together(std::vector<GpuScanMember*> members, Router& router);

}  // namespace sluice::exec
