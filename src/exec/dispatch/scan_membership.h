#pragma once

#include "cpu/shared_scan.h"
#include "exec/dispatch/gpu_scan_member.h"

namespace sluice::exec {

// A query waits here for those ahead of it to end, if it needs a download, or if its result may be
// as large as its table.
class Rear final : public Pending {
 public:
  void admit() { admitted_ = true; }
  [[nodiscard]] bool is_waiting() const { return arrived_ && !admitted_; }

  bool poll() override {
    arrived_ = true;
    return admitted_;
  }
  void wait() override {}

 private:
  bool arrived_ = false;
  bool admitted_ = false;
};

// A query's part in the scans that it shares, on the CPU or the GPU, with those that came with it.
struct ScanMembership {
  cpu::ScanMember member;
  GpuScanMember gpu_member;
  Rear rear;

  [[nodiscard]] bool is_waiting() const {
    return member.is_waiting() || gpu_member.is_waiting() || rear.is_waiting();
  }
};

}  // namespace sluice::exec
