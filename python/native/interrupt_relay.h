#pragma once

#include "sluice/sluice.h"

namespace sluice::python {

// While it lives, Ctrl-C also interrupts a connection. Python's own handler only notes a signal for
// the interpreter, which is not running meanwhile.
class InterruptRelay {
 public:
  // Call once, with the GIL held, before any other use.
  static void find_main_thread();
  // Only that thread hears signals, so only it may make a relay.
  [[nodiscard]] static bool is_main_thread();

  explicit InterruptRelay(Connection& connection);
  InterruptRelay(const InterruptRelay&) = delete;
  InterruptRelay& operator=(const InterruptRelay&) = delete;
  ~InterruptRelay();

 private:
  bool installed_ = false;
};

}  // namespace sluice::python
