#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>

#include "base/stopwatch.h"
#include "sluice/sluice.h"

namespace sluice::python {

// While it lives, its thread has `sluice._progress` draw now and then. Make it without the GIL.
class ProgressBar {
 public:
  // Drawing lets signal handlers run. What one raises is left here, for the end of the call.
  explicit ProgressBar(std::optional<nanobind::python_error>& raised);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // These two do nothing on a thread that has no bar. Its own takes a share of every load, so it
  // needs no other's reports.
  static void tick();
  static void report(const Progress& progress);

 private:
  static constexpr double kFirstTickMs = 2000;

  void with_module(const std::function<void(const nanobind::module_&)>& body);

  std::optional<nanobind::python_error>& raised_;
  ProgressBar* outer_;
  Stopwatch watch_;
  double next_ms_ = kFirstTickMs;
  std::optional<double> share_;  // Of the source that is being read.
  bool has_ticked_ = false;
};

}  // namespace sluice::python
