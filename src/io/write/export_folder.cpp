#include "io/write/export_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <filesystem>
#include <random>
#include <sstream>

#include "base/cancellation.h"
#include "base/url.h"
#include "io/context.h"
#include "io/files/contents.h"
#include "io/write/output_file.h"

namespace sluice::io {
namespace {

constexpr const char* kSchemaScript = "/schema.sql";
constexpr const char* kLoadScript = "/load.sql";
constexpr const char* kNextExport = "/.sluice-next";
constexpr const char* kOwnFiles = "/.sluice-files";

// Only a file that is surely absent counts as absent, since rows are removed on that ground.
bool is_present(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return true;
  if (errno == ENOENT || errno == ENOTDIR) return false;
  fail(ErrorKind::File, "file \"{}\": {}", path, std::generic_category().message(errno));
}

std::string text_of_file(const std::string& path) {
  const FileStamp stamp = is_url(path) ? find_files({.patterns = {path}}).front() : stamp_of(path);
  return within("file", stamp.path,
                [&] { return std::string(open_contents(stamp).read_all().view); });
}

std::string text_if_present(const std::string& path) {
  return is_present(path) ? text_of_file(path) : "";
}

// Without this, a power cut could keep a rename and lose the bytes. Some disks are full only now.
void flush_to_disk(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail_to_write(path);
  const int reason = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  errno = reason;
  if (reason != 0 && reason != EINVAL) fail_to_write(path);
}

void write_text_file(const std::string& path, const std::string& text) {
  OutputFile file(path);
  file.stream() << text;
  Cancellation().check();
  file.commit();
  flush_to_disk(path);
}

void move_file(const std::string& from, const std::string& to) {
  if (std::rename(from.c_str(), to.c_str()) != 0) fail_to_write(to);
}

bool is_half_committed(const std::string& folder) {
  return !is_present(folder + kLoadScript) && is_present(folder + kNextExport + kLoadScript);
}

void refuse_other_scripts(const std::string& folder) {
  const std::string load = text_if_present(folder + kLoadScript);
  if (is_present(folder + kSchemaScript) != is_present(folder + kLoadScript) ||
      (!load.starts_with("COPY ") && load.find_first_not_of(" \r\n") != std::string::npos))
    fail(ErrorKind::File,
         "\"{}\" has a schema.sql or load.sql that is no export's; choose another folder", folder);
}

}  // namespace

ExportScripts read_export(const std::string& folder) {
  if (!is_url(folder) && is_half_committed(folder)) {
    const std::string next = folder + kNextExport;
    return {text_of_file((is_present(next + kSchemaScript) ? next : folder) + kSchemaScript),
            text_of_file(next + kLoadScript)};
  }
  ExportScripts scripts{.load = text_of_file(folder + kLoadScript)};
  scripts.schema = text_of_file(folder + kSchemaScript);
  if (text_of_file(folder + kLoadScript) != scripts.load)
    fail(ErrorKind::File, "\"{}\" changed while it was being read", without_secrets(folder));
  return scripts;
}

ExportFolder::ExportFolder(std::string path)
    : path_(std::move(path)), next_(path_ + kNextExport), mark_(std::random_device()()) {
  const auto make_folder = [](const std::string& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail(ErrorKind::File, "cannot write {}: {}", folder, error.message());
  };
  make_folder(path_);
  lock_ = open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0) fail_to_write(path_);
  try {
    // Some network file systems have no locks.
    if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
      fail(ErrorKind::File, "another export is writing to \"{}\"", path_);
    if (is_half_committed(path_)) finish_commit();
    refuse_other_scripts(path_);
    remove_leftovers();
    make_folder(next_);
  } catch (...) {
    close(lock_);
    throw;
  }
}

ExportFolder::~ExportFolder() {
  try {
    const std::atomic<bool> never = false;
    const Cancellation::Scope even_if_cancelled(never);
    if (!is_half_committed(path_)) remove_leftovers();
  } catch (...) {  // NOLINT(bugprone-empty-catch): the next export removes them.
  }
  close(lock_);
}

ExportFile ExportFolder::add_file(const std::string& table) {
  const std::string name = export_file_name(table, mark_, names_.size());
  names_.push_back(name);
  return {next_ + '/' + name, path_ + '/' + name};
}

void ExportFolder::commit(const ExportScripts& scripts) {
  std::string own_files = text_if_present(path_ + kOwnFiles);
  for (const std::string& name : names_) {
    flush_to_disk(next_ + '/' + name);
    own_files += name + '\n';
  }
  write_text_file(path_ + kOwnFiles, own_files);
  for (const std::string& name : names_) move_file(next_ + '/' + name, path_ + '/' + name);
  const bool keeps_schema =
      is_present(path_ + kSchemaScript) && text_of_file(path_ + kSchemaScript) == scripts.schema;
  if (!keeps_schema) write_text_file(next_ + kSchemaScript, scripts.schema);
  write_text_file(next_ + kLoadScript, scripts.load);
  flush_to_disk(next_);
  flush_to_disk(path_);
  // No program must find the new schema beside the old rows.
  if (!keeps_schema && unlink((path_ + kLoadScript).c_str()) != 0 && errno != ENOENT)
    fail_to_write(path_ + kLoadScript);
  finish_commit();
}

void ExportFolder::finish_commit() const {
  if (is_present(next_ + kSchemaScript)) move_file(next_ + kSchemaScript, path_ + kSchemaScript);
  move_file(next_ + kLoadScript, path_ + kLoadScript);
  flush_to_disk(path_);
}

void ExportFolder::remove_leftovers() const {
  std::error_code ignored;
  std::filesystem::remove_all(next_, ignored);
  const std::string load = text_if_present(path_ + kLoadScript);
  const std::string listed = text_if_present(path_ + kOwnFiles);
  std::istringstream lines(listed);
  std::string kept;
  for (std::string name; std::getline(lines, name);) {
    if (name.find('/') != std::string::npos || !name.ends_with(".parquet")) continue;
    if (load.find(name) != std::string::npos ||
        (unlink((path_ + '/' + name).c_str()) != 0 && errno != ENOENT))
      kept += name + '\n';
  }
  if (kept != listed) write_text_file(path_ + kOwnFiles, kept);
}

}  // namespace sluice::io
