#include "cli/command_line.h"

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "base/os/memory.h"
#include "cli/arguments.h"
#include "cli/lab_command.h"
#include "cli/messages.h"
#include "cli/serve_command.h"
#include "cli/session.h"
#include "cli/shell.h"
#include "engine/calibration.h"
#include "engine/engine.h"
#include "io/write/output_file.h"

namespace sluice::cli {
namespace {

// Under a small limit, what glibc keeps would be a large share of it.
void tune_allocator(const Options& options) {
  constexpr u64 kAmple = 1'000'000'000;
  engine::host_budget(options)->limit() < kAmple ? os::return_freed_memory_at_once()
                                                 : os::keep_freed_memory();
}

void remove_files_and_die(int signal) {
  io::remove_unfinished_files();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void leave_no_partial_files() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(signal, remove_files_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool run_command(const Arguments& arguments, Session& session) {
  switch (arguments.command) {
    case Command::Query: session.run(arguments.sql); break;
    case Command::Shell: return run_shell(session, arguments.files);
    case Command::Serve: run_server(session.connection(), arguments); break;
    case Command::Profile: session.print(session.connection().profile(arguments.files[0])); break;
    case Command::Devices: session.print(session.connection().devices()); break;
    case Command::Calibrate:
      session.print(engine::calibrate(with_notices(arguments.options)));
      break;
    case Command::Lab: break;  // It needs no session.
  }
  return true;
}

int run(int argc, const char* const* argv) {
  const std::variant<Arguments, int> parsed = parse_arguments(argc, argv);
  if (const int* const exit_code = std::get_if<int>(&parsed)) return *exit_code;
  const auto& arguments = std::get<Arguments>(parsed);
  if (arguments.command == Command::Lab) return run_lab(arguments) ? kExitSuccess : kExitFailure;
  tune_allocator(arguments.options);
  Session session(arguments);
  bool succeeded = false;
  session.attempt([&] { succeeded = run_command(arguments, session); });
  if (!succeeded) return kExitFailure;
  session.finish();
  // Closing the connection would wait for any driver that a warm-up is starting.
  std::cout.flush();
  std::_Exit(kExitSuccess);
}

}  // namespace

int run_command_line(int argc, const char* const* argv) {
  // A closed pipe ends the command quietly, even under a parent that ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  leave_no_partial_files();
  try {
    return run(argc, argv);
  } catch (const std::exception& error) {
    print_error(error);
    return kExitFailure;
  }
}

}  // namespace sluice::cli
