#pragma once

#include <functional>

namespace sluice::python {

// Runs `body` with the GIL released. If Python exits meanwhile, as it may under a daemon thread,
// `stop` is called until `body` ends, and the thread then sleeps until the process is gone.
void without_gil(const std::function<void()>& body, const std::function<void()>& stop = {});

// From within such a body, on its thread: runs `body` with the GIL held again.
void with_gil(const std::function<void()>& body);

// For Python's exit. Calls must have ended before the libraries that they use are taken apart.
void stop_calls_without_gil();

}  // namespace sluice::python
