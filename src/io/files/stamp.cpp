#include "io/files/stamp.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <tuple>

#include "base/error.h"
#include "base/url.h"
#include "io/files/glob.h"
#include "io/remote/file.h"
#include "types/calendar.h"

namespace sluice::io {
namespace {

[[noreturn]] void fail_no_match(const std::string& pattern) {
  std::error_code ignored;
  if (std::filesystem::is_directory(pattern, ignored)) {
    fail(ErrorKind::File, "\"{}\" is a folder without files", pattern);
  }
  if (pattern.find("://") != std::string::npos && !is_url(pattern)) {
    fail(ErrorKind::Unsupported, "\"{}\" is a URL, but not of https://, http:// or s3://",
         without_secrets(pattern));
  }
  fail(ErrorKind::File, "no file matches \"{}\"", pattern);
}

}  // namespace

bool FileStamp::operator==(const FileStamp& other) const {
  if (remote && other.remote) return remote->is_same_as(*other.remote);
  return std::tie(path, size, inode, modified, changed) ==
         std::tie(other.path, other.size, other.inode, other.modified, other.changed);
}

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
  std::vector<std::string> urls;
  std::ranges::copy_if(request.patterns, std::back_inserter(urls), is_url);
  const auto by_url = remote::find_files(urls);
  auto next_url = by_url.begin();
  std::vector<FileStamp> stamps;
  for (const std::string& pattern : request.patterns) {
    const size_t before = stamps.size();
    if (is_url(pattern)) {
      for (const auto& file : *next_url++)
        stamps.push_back({.path = file->name(), .size = file->size(), .remote = file});
    } else {
      for (const std::string& path : expand_glob(pattern)) stamps.push_back(stamp_of(path));
    }
    if (stamps.size() == before) fail_no_match(pattern);
  }
  return stamps;
}

}  // namespace sluice::io
