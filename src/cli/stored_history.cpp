#include "cli/stored_history.h"

#include <cstdlib>
#include <new>

namespace sluice::cli {
namespace {

namespace fs = std::filesystem;

constexpr int kMostEntries = 1000;

fs::path history_path() {
  if (const char* const chosen = std::getenv("SLUICE_HISTORY")) return chosen;
  const char* const state = std::getenv("XDG_STATE_HOME");
  if (state != nullptr && *state != 0) return fs::path(state) / "sluice/history";
  const char* const home = std::getenv("HOME");
  if (home != nullptr && *home != 0) return fs::path(home) / ".local/state/sluice/history";
  return {};
}

// libedit makes the file private, which must not happen to /dev/null.
fs::path unless_special(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) ? fs::path() : path;
}

}  // namespace

StoredHistory::StoredHistory(const libedit::Api& api)
    : api_(api), path_(unless_special(history_path())), entries_(load()) {}

StoredHistory::Entries StoredHistory::load() const {
  Entries entries(api_.history_init(), api_.history_end);
  if (!entries) throw std::bad_alloc();
  libedit::Event event{};
  api_.history(entries.get(), &event, libedit::kSetSize, kMostEntries);
  api_.history(entries.get(), &event, libedit::kSetUnique, 1);
  if (!path_.empty()) api_.history(entries.get(), &event, libedit::kLoad, path_.c_str());
  return entries;
}

void StoredHistory::add(const std::string& entry) {
  libedit::Event event{};
  api_.history(entries_.get(), &event, libedit::kEnter, entry.c_str());
  if (path_.empty()) return;
  // Another shell may have added to the file since this one read it.
  const Entries stored = load();
  api_.history(stored.get(), &event, libedit::kEnter, entry.c_str());
  std::error_code ignored;
  fs::create_directories(path_.parent_path(), ignored);
  api_.history(stored.get(), &event, libedit::kSave, path_.c_str());
}

}  // namespace sluice::cli
