#include "base/os/terminal.h"

#include <poll.h>
#include <unistd.h>

namespace sluice::os {

bool is_terminal(Stream stream) { return isatty(static_cast<int>(stream)) != 0; }

bool input_waits() {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, 0) > 0;
}

int read_input(char& byte) { return static_cast<int>(read(STDIN_FILENO, &byte, 1)); }

SignalHandler::SignalHandler(int signal, void (*handler)(int), bool breaks_reads)
    : signal_(signal) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = breaks_reads ? 0 : SA_RESTART;
  sigaction(signal, &action, &previous_);
}

SignalHandler::~SignalHandler() { sigaction(signal_, &previous_, nullptr); }

}  // namespace sluice::os
