// Queries that arrive together take each row group in turn while it is in the cache, and test each
// range of codes once between them.
//
// A query that has a `ScanMember` does not scan for itself. It waits, and whoever runs the
// queries calls `scan_together` once all of them wait.
#pragma once

#include <atomic>
#include <exception>
#include <functional>
#include <vector>

#include "base/workers.h"
#include "cpu/range_cache.h"

namespace sluice::cpu {

// What a program does with each row group of its scan. `ranges` is null unless the scan is shared.
struct Visit {
  const physical::Scan& scan;
  std::function<void(u32 row_group, unsigned thread, RangeCache* ranges)> body;
};

class ScanMember final : public Pending {
 public:
  // Of the member's last scan.
  struct Bill {
    u32 queries = 1;
    double others_ms = 0;  // How much of the wait was for other queries' work.
  };

  // Only members that name the same table share. They split the scan's time by their weights.
  void prepare(const void* table, double weight);
  Task<Done> wait_for_scan(const Visit& visit);
  // A scan that is under way does no more for this member. Its query must not be resumed.
  void leave() { stopped_ = true; }
  // Ends the wait, if there is one. No scan may be under way.
  void fail(const std::exception_ptr& error);
  [[nodiscard]] bool is_waiting() const { return visit_ != nullptr; }
  [[nodiscard]] const Bill& bill() const { return bill_; }

  bool poll() override { return !is_waiting(); }
  void wait() override {}

 private:
  friend Task<Done> scan_together(std::vector<ScanMember*> members, Workers& workers);
  class Pass;

  const void* table_ = nullptr;
  double weight_ = 1;
  const Visit* visit_ = nullptr;
  std::atomic<bool> stopped_ = false;
  std::exception_ptr error_;
  Bill bill_;
  double own_ms_ = 0;
};

// Serves members that are all waiting, with one pass for each segment that they read. A failure
// goes to its member. The task must end, or be destroyed, before their queries are.
Task<Done> scan_together(std::vector<ScanMember*> members, Workers& workers);

// Visits every row group: in a shared scan if there is a member, else at once.
Task<Done> sweep(const Visit& visit, Workers& workers, ScanMember* member);

}  // namespace sluice::cpu
