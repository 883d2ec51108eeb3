#pragma once

#include <csignal>

#include "base/integers.h"

namespace sluice::os {

enum class Stream : u8 { Input, Output, Errors };  // In the order of their descriptors.

[[nodiscard]] bool is_terminal(Stream stream);

// These two pass by the buffers of `stdin`. A read gives 1, 0 at the end, or -1 and sets `errno`.
[[nodiscard]] bool input_waits();
[[nodiscard]] int read_input(char& byte);

// While it lives, the signal calls the handler.
class SignalHandler {
 public:
  SignalHandler(int signal, void (*handler)(int), bool breaks_reads);
  SignalHandler(const SignalHandler&) = delete;
  SignalHandler& operator=(const SignalHandler&) = delete;
  ~SignalHandler();

 private:
  int signal_;
  struct sigaction previous_{};
};

}  // namespace sluice::os
