#include "cli/line_editor.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cwchar>
#include <iostream>

#include "base/error.h"
#include "base/os/terminal.h"
#include "cli/completion.h"
#include "cli/messages.h"
#include "cli/statement_buffer.h"
#include "text/characters.h"

namespace sluice::cli {
namespace {

// libedit's own commands can be reached only through keys, so these get some that no keyboard has.
constexpr const char* kAccept = "\033[90~";
constexpr const char* kLineAbove = "\033[91~";
constexpr const char* kLineBelow = "\033[92~";
constexpr const char* kOlderEntry = "\033[93~";
constexpr const char* kNewerEntry = "\033[94~";

LineEditor* current = nullptr;
std::atomic<bool> screen_is_stale = false;

// libedit's own handlers would pass signals on to the whole process group.
os::SignalHandler redraw_on(int signal) {
  return {signal, [](int) { screen_is_stale = true; }, true};
}

}  // namespace

LineEditor::Utf8Locale::Utf8Locale() {
  for (const char* const name : {"C.UTF-8", "en_US.UTF-8"}) {
    if (own_ == locale_t{}) own_ = newlocale(LC_CTYPE_MASK, name, locale_t{});
  }
  if (own_ == locale_t{}) fail(ErrorKind::Unsupported, "this system has no UTF-8 locale");
  previous_ = uselocale(own_);
}

LineEditor::Utf8Locale::~Utf8Locale() {
  uselocale(previous_);
  freelocale(own_);
}

bool LineEditor::suits_terminal() {
  const char* const kind = std::getenv("TERM");
  return os::is_terminal(os::Stream::Input) && os::is_terminal(os::Stream::Errors) &&
         kind != nullptr && *kind != 0 && std::string_view(kind) != "dumb";
}

LineEditor::LineEditor(const Catalog& catalog)
    : catalog_(catalog), history_(api_), editor_(api_.el_init("sluice", stdin, stderr, stderr)) {
  if (editor_ == nullptr) fail(ErrorKind::Unsupported, "libedit cannot use this terminal");
  current = this;
  api_.el_set(editor_, libedit::kKeyMap, "emacs");
  api_.el_set(editor_, libedit::kHistory, api_.history, history_.entries());
  const auto prompt = [](libedit::Editor*) { return "sluice> "; };
  api_.el_set(editor_, libedit::kPrompt, +prompt);
  const auto reader = [](libedit::Editor*, wchar_t* out) { return current->read_character(*out); };
  api_.el_set(editor_, libedit::kCharacterReader, +reader);
  bind_keys();
}

LineEditor::~LineEditor() { api_.el_end(editor_); }

template <libedit::Outcome (LineEditor::*Action)()>
void LineEditor::bind(const char* name, std::initializer_list<const char*> keys) {
  const auto act = [](libedit::Editor*, int) noexcept { return (current->*Action)(); };
  api_.el_set(editor_, libedit::kAddFunction, name, name, +act);
  for (const char* const key : keys) api_.el_set(editor_, libedit::kBind, key, name, nullptr);
}

void LineEditor::bind_keys() {
  for (const auto& [key, command] : {std::pair{kAccept, "ed-newline"},
                                     {kLineAbove, "ed-prev-line"},
                                     {kLineBelow, "ed-next-line"},
                                     {kOlderEntry, "ed-prev-history"},
                                     {kNewerEntry, "ed-next-history"},
                                     {"^R", "em-inc-search-prev"},
                                     {"^W", "ed-delete-prev-word"},
                                     {"\033[3~", "ed-delete-next-char"}}) {
    api_.el_set(editor_, libedit::kBind, key, command, nullptr);
  }
  bind<&LineEditor::enter>("sluice-enter", {"\n", "\r"});
  bind<&LineEditor::break_line>("sluice-break-line", {"\033\n", "\033\r"});
  bind<&LineEditor::up>("sluice-up", {"\033[A", "\033OA"});
  bind<&LineEditor::down>("sluice-down", {"\033[B", "\033OB"});
  bind<&LineEditor::complete>("sluice-complete", {"\t"});
}

Input LineEditor::read(std::string& text) {
  const os::SignalHandler resize = redraw_on(SIGWINCH);
  const os::SignalHandler resumption = redraw_on(SIGCONT);
  api_.el_resize(editor_);
  // Before the prompt shows, or the terminal would take the first keys for itself.
  api_.el_set(editor_, libedit::kPrepareTerminal, 1);
  int count = 0;
  const char* const entered = api_.el_gets(editor_, &count);
  const bool interrupted = entered == nullptr && count < 0 && errno == EINTR;
  api_.el_set(editor_, libedit::kPrepareTerminal, 0);
  if (entered == nullptr) {
    std::cerr << '\n';
    return interrupted ? Input::Interrupted : Input::End;
  }
  text = entered;
  if (text.ends_with('\n')) text.pop_back();
  if (text.find_first_not_of(" \t\n") != std::string::npos) history_.add(text);
  return Input::Text;
}

// Returns as `read` does.
int LineEditor::read_character(wchar_t& character) {
  constexpr auto kInvalid = static_cast<size_t>(-1);
  constexpr auto kIncomplete = static_cast<size_t>(-2);
  for (std::mbstate_t state{};;) {
    if (screen_is_stale.exchange(false)) {
      // Whoever had the terminal during a stop has reset its modes.
      api_.el_set(editor_, libedit::kPrepareTerminal, 0);
      api_.el_set(editor_, libedit::kPrepareTerminal, 1);
      api_.el_resize(editor_);
      std::cerr << "\r\033[J";
      api_.el_set(editor_, libedit::kRedraw);
    }
    char byte = 0;
    const int count = os::read_input(byte);
    if (count < 0 && errno == EINTR && screen_is_stale) continue;
    if (count <= 0) return count;
    const size_t used = std::mbrtowc(&character, &byte, 1, &state);
    if (used == kInvalid) character = L'\uFFFD';
    if (used != kIncomplete) return 1;
  }
}

std::string_view LineEditor::text() const {
  const libedit::Line* const line = api_.el_line(editor_);
  return {line->begin, line->end};
}

size_t LineEditor::cursor() const {
  const libedit::Line* const line = api_.el_line(editor_);
  return static_cast<size_t>(line->cursor - line->begin);
}

libedit::Outcome LineEditor::press(const char* key) {
  api_.el_push(editor_, key);
  return Outcome::Unchanged;
}

libedit::Outcome LineEditor::insert(const char* text) {
  return api_.el_insertstr(editor_, text) == 0 ? Outcome::Changed : Outcome::Refused;
}

libedit::Outcome LineEditor::enter() {
  return leaves_statement_open(text()) ? break_line() : press(kAccept);
}

libedit::Outcome LineEditor::break_line() { return insert("\n"); }

libedit::Outcome LineEditor::up() {
  const size_t at = cursor();
  return press(text().find('\n') < at ? kLineAbove : kOlderEntry);
}

libedit::Outcome LineEditor::down() {
  const size_t at = cursor();
  return press(text().find('\n', at) != std::string_view::npos ? kLineBelow : kNewerEntry);
}

libedit::Outcome LineEditor::complete() {
  const std::string all(text());
  const size_t at = cursor();
  // A tab that indents, or that is part of a paste, is only a tab.
  const size_t last = std::string_view(all).substr(0, at).find_last_not_of(" \t");
  if (last == std::string::npos || all[last] == '\n' || os::input_waits()) return insert("\t");
  const Completion completion = complete_name(all, at, catalog_);
  if (completion.names.empty()) return Outcome::Refused;
  if (completion.names.size() == 1 || completion.replacement.size() > completion.typed.size()) {
    api_.el_deletestr(editor_, static_cast<int>(text::count_characters(completion.typed)));
    return insert(completion.replacement.c_str());
  }
  const auto lines_below = static_cast<size_t>(std::ranges::count(all.substr(at), '\n'));
  std::cerr << std::string(lines_below + 1, '\n')
            << printable(fmt::to_string(fmt::join(completion.names, "  "))) << '\n';
  api_.el_set(editor_, libedit::kRedraw);
  return Outcome::Unchanged;
}

}  // namespace sluice::cli
