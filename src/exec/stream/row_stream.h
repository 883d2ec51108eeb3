// Runs a plan only as far as its reader asks. The plan's tasks wait in mid-scan, holding its tables
// as they were but no thread and no device, so other statements may run between two calls.
#pragma once

#include "exec/operators.h"

namespace sluice::exec {

class RowStream {
 public:
  // What a first call should ask for.
  static constexpr u64 kFirstRows = u64{1} << 16;
  static constexpr u64 kAllRows = UINT64_MAX;

  // The plan is an optimised one. The other arguments must outlive the stream.
  RowStream(logical::Plan plan, Router& router, Tables& tables, Workers& workers);
  RowStream(const RowStream&) = delete;
  RowStream& operator=(const RowStream&) = delete;
  ~RowStream();

  // About so many more rows, or by default enough to occupy every thread. Only the last call may
  // give none. Once it has thrown, it always does.
  Task<io::Rows> next(std::optional<u64> wanted = {});
  [[nodiscard]] bool is_done() const;
  // Starts again at the first row.
  void rewind();
  // Once it is done.
  [[nodiscard]] Report take_report();

 private:
  class Run;

  logical::Plan plan_;
  Router& router_;
  Tables& tables_;
  Workers& workers_;
  std::unique_ptr<Run> run_;
  std::exception_ptr error_;
  double elapsed_ms_ = 0;
};

}  // namespace sluice::exec
