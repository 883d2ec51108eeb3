#include "io/files/stamp.h"

#include <sys/stat.h>

#include <filesystem>

#include "base/error.h"
#include "io/files/glob.h"
#include "types/calendar.h"

namespace sluice::io {
namespace {

[[noreturn]] void fail_no_match(const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::is_directory(pattern, ignored)) {
    fail(ErrorKind::File, "\"{}\" is a folder without files", pattern);
  }
  if (pattern.find("://") != std::string::npos) {
    fail(ErrorKind::Unsupported, "\"{}\" is a URL, and only local files can be read", pattern);
  }
  fail(ErrorKind::File, "no file matches \"{}\"", pattern);
}

}  // namespace

FileStamp stamp_of(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {path};
  const auto nanos = [](timespec time) {
    return (time.tv_sec * kMicrosPerSecond * kNanosPerMicro) + time.tv_nsec;
  };
#ifdef __APPLE__
  const auto [modified, changed] = std::pair(status.st_mtimespec, status.st_ctimespec);
#else
  const auto [modified, changed] = std::pair(status.st_mtim, status.st_ctim);
#endif
  return {path, static_cast<u64>(status.st_size), status.st_ino, nanos(modified), nanos(changed)};
}

std::vector<FileStamp> find_files(const FileRequest& request) {
  if (request.patterns.empty()) fail(ErrorKind::File, "the list of files is empty");
  std::vector<FileStamp> stamps;
  for (const std::string& pattern : request.patterns) {
    const std::vector<std::string> paths = expand_glob(pattern);
    if (paths.empty()) fail_no_match(pattern);
    for (const std::string& path : paths) stamps.push_back(stamp_of(path));
  }
  return stamps;
}

}  // namespace sluice::io
