#pragma once

#include "cpu/shared_scan.h"
#include "engine/gpu_seat.h"

namespace sluice::engine {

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

// Where a query waits for those that arrived with it.
struct Company {
  cpu::Seat seat;
  GpuSeat gpu_seat;
  Rear rear;

  [[nodiscard]] bool is_waiting() const {
    return seat.is_waiting() || gpu_seat.is_waiting() || rear.is_waiting();
  }
};

}  // namespace sluice::engine
