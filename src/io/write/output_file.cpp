#include "io/write/output_file.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <random>

#include "base/cancellation.h"
#include "base/error.h"

namespace sluice::io {
namespace {

namespace fs = std::filesystem;

// Only the command handles signals, and it writes at most its --output and a COPY at once.
std::array<std::atomic<const char*>, 2> unfinished_paths;

void replace_unfinished(const char* old_path, const char* new_path) {
  for (std::atomic<const char*>& slot : unfinished_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

constexpr std::string_view kUnfinishedPrefix = ".sluice-partial-";

// Hidden, so that other programs that read the folder pass over it too.
std::string temporary_beside(const std::string& target) {
  const std::string name =
      fmt::format("{}{}-{:x}", kUnfinishedPrefix, getpid(), std::random_device()());
  return fs::path(target).replace_filename(name).string();
}

}  // namespace

bool is_unfinished_file(std::string_view name) { return name.starts_with(kUnfinishedPrefix); }

void remove_unfinished_files() noexcept {
  for (std::atomic<const char*>& slot : unfinished_paths) {
    if (const char* const path = slot.exchange(nullptr)) unlink(path);
  }
}

void fail_to_write(const std::string& place) {
  fail(ErrorKind::File, "cannot write {}: {}", place, std::generic_category().message(errno));
}

// Opening a pipe and closing it again would end its reader's input.
void check_writable(const std::string& path) {
  std::error_code ignored;
  if (!fs::is_fifo(path, ignored)) const OutputFile trial(path);
}

std::streamsize OutputFile::File::xsputn(const char* bytes, std::streamsize count) {
  if (Cancellation().is_requested()) return 0;
  const std::streamsize written = std::filebuf::xsputn(bytes, count);
  if (written != count && reason_ == 0) reason_ = errno;
  return written;
}

OutputFile::OutputFile(const std::string& path) : target_(path) {
  std::error_code ignored;
  const fs::file_status old = fs::status(path, ignored);
  const bool replaces = fs::is_regular_file(old);
  if (replaces) target_ = fs::canonical(path).string();
  if (replaces || !fs::exists(old)) temporary_ = temporary_beside(target_);
  if (file_.open(temporary_.empty() ? target_ : temporary_, std::ios::out | std::ios::binary) ==
      nullptr)
    fail_to_write(path);
  if (replaces) fs::permissions(temporary_, old.permissions(), ignored);
  if (!temporary_.empty()) replace_unfinished(nullptr, temporary_.c_str());
}

OutputFile::~OutputFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
  forget_temporary();
}

void OutputFile::forget_temporary() {
  replace_unfinished(temporary_.c_str(), nullptr);
  temporary_.clear();
}

void OutputFile::close() {
  if (file_.close() == nullptr || !stream_) {
    if (file_.reason() != 0) errno = file_.reason();
    fail_to_write(target_);
  }
}

void OutputFile::commit() {
  if (file_.is_open()) close();
  if (!temporary_.empty() && std::rename(temporary_.c_str(), target_.c_str()) != 0) {
    fail_to_write(target_);
  }
  forget_temporary();
}

}  // namespace sluice::io
