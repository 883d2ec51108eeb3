#include "progress_bar.h"

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>

#include <limits>
#include <utility>

#include "without_gil.h"

namespace nb = nanobind;

namespace sluice::python {
namespace {

thread_local ProgressBar* bar_of_thread = nullptr;

}  // namespace

ProgressBar::ProgressBar(std::optional<nb::python_error>& raised)
    : raised_(raised), outer_(std::exchange(bar_of_thread, this)) {}

ProgressBar::~ProgressBar() {
  bar_of_thread = outer_;
  if (has_ticked_) with_module([](const nb::module_& module) { module.attr("erase")(); });
}

void ProgressBar::with_module(const std::function<void(const nb::module_&)>& body) {
  with_gil([&] {
    // Otherwise a pending Ctrl-C would keep the bar from being erased.
    if (PyErr_CheckSignals() != 0) raised_.emplace();
    try {
      body(nb::module_::import_("sluice._progress"));
    } catch (nb::python_error& error) {
      // A bar that cannot be drawn must not fail its statement.
      if (error.matches(PyExc_Exception)) {
        error.discard_as_unraisable("Sluice's progress bar");
      } else {
        raised_.emplace(std::move(error));
      }
    }
  });
}

void ProgressBar::tick() {
  ProgressBar* const bar = bar_of_thread;
  if (bar == nullptr || bar->watch_.ms() < bar->next_ms_) return;
  bar->has_ticked_ = true;
  bar->next_ms_ = std::numeric_limits<double>::infinity();
  bar->with_module([bar](const nb::module_& module) {
    const double seconds = bar->watch_.ms() / 1000;
    bar->next_ms_ = 1000 * nb::cast<double>(module.attr("draw")(seconds, bar->share_));
  });
}

void ProgressBar::report(const Progress& progress) {
  ProgressBar* const bar = bar_of_thread;
  if (bar == nullptr) return;
  bar->share_.reset();
  if (progress.done < progress.total)
    bar->share_ = static_cast<double>(progress.done) / static_cast<double>(progress.total);
  tick();
}

}  // namespace sluice::python
