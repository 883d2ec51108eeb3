#include "cli/shell.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <sstream>

#include "base/error.h"
#include "base/os/terminal.h"
#include "cli/file_tables.h"
#include "cli/line_editor.h"
#include "cli/messages.h"
#include "cli/statement_buffer.h"
#include "engine/engine.h"
#include "storage/catalog.h"

namespace sluice::cli {
namespace {

std::atomic<Connection*> running_connection = nullptr;

void interrupt_statement(int /*signal*/) {
  if (Connection* const connection = running_connection) connection->interrupt();
}

// While it lives, Ctrl-C cancels the running statement.
class InterruptHandler {
 public:
  explicit InterruptHandler(Connection& connection) { running_connection = &connection; }
  InterruptHandler(const InterruptHandler&) = delete;
  InterruptHandler& operator=(const InterruptHandler&) = delete;
  ~InterruptHandler() { running_connection = nullptr; }

 private:
  os::SignalHandler handler_{SIGINT, interrupt_statement, false};
};

Input read_line(std::string_view prompt, std::string& line) {
  line.clear();
  std::cerr << prompt;
  int byte = 0;
  while ((byte = std::getchar()) != EOF && byte != '\n') line += static_cast<char>(byte);
  const bool interrupted = byte == EOF && std::ferror(stdin) != 0 && errno == EINTR;
  if (byte == EOF && !prompt.empty()) std::cerr << '\n';
  if (!interrupted) return byte == EOF && line.empty() ? Input::End : Input::Text;
  std::clearerr(stdin);
  return Input::Interrupted;
}

// Null where lines must be read as the terminal gives them.
std::unique_ptr<LineEditor> open_editor(Connection& connection) try {
  if (!LineEditor::suits_terminal()) return nullptr;
  return std::make_unique<LineEditor>(
      Connection::State::of(connection)->database->tables.catalog());
} catch (const Error& error) {
  std::cerr << "notice: there is no line editing: " << printable(error.what()) << '\n';
  return nullptr;
}

// Returns whether it asks to leave.
bool run_shell_command(std::string_view line, Session& session) {
  std::istringstream stream{std::string(line)};
  std::string command;
  for (std::string word; stream >> word;) command += (command.empty() ? "" : " ") + word;
  if (command.ends_with(';')) command.pop_back();
  if (command == ".quit") return true;
  if (command != ".timer on" && command != ".timer off") {
    fail(ErrorKind::Syntax, "unknown command \"{}\"; there are .timer on, .timer off and .quit",
         command);
  }
  session.set_timer(command == ".timer on");
  return false;
}

}  // namespace

bool run_shell(Session& session, std::span<const std::string> files) {
  const bool interactive = os::is_terminal(os::Stream::Input);
  register_files(session.connection(), files, interactive);
  if (interactive) std::cerr << "End a statement with ; and leave with .quit or Ctrl-D.\n";

  const std::unique_ptr<LineEditor> editor = open_editor(session.connection());
  const InterruptHandler handler(session.connection());
  bool succeeded = true;
  const auto run = [&](const std::string& statement) {
    succeeded &= session.attempt([&] { session.run(statement); });
  };
  StatementBuffer buffer;
  bool leaves = false;
  for (std::string text; !leaves;) {
    const std::string_view prompt = buffer.is_open() ? "   ...> " : "sluice> ";
    const Input input = [&] {
      // Ctrl-C must break a read at the prompt, but no other system call.
      const os::SignalHandler at_prompt(SIGINT, interrupt_statement, true);
      return editor ? editor->read(text) : read_line(interactive ? prompt : "", text);
    }();
    if (input == Input::End) break;
    if (input == Input::Interrupted) {
      buffer.take();
      continue;
    }
    for (const std::string_view line : lines_of(text)) {
      if (buffer.is_command(line)) {
        succeeded &= session.attempt([&] { leaves = run_shell_command(line, session); });
      } else {
        for (const std::string& statement : buffer.add_line(line)) run(statement);
      }
      if (leaves) break;
    }
  }
  if (buffer.is_open()) run(buffer.take());
  return succeeded || interactive;
}

}  // namespace sluice::cli
