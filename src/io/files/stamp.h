#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/file_request.h"

namespace sluice::io {

namespace remote {
class File;
}

// What tells one version of a file from the next. A pipe has only its path.
struct FileStamp {
  std::string path;
  u64 size = 0;
  u64 inode = 0;
  i64 modified = 0;
  i64 changed = 0;  // Unlike the last, no program can set it back.
  // Set for a URL, whose `path` is then without its secrets.
  std::shared_ptr<const remote::File> remote;

  bool operator==(const FileStamp& other) const;
};

[[nodiscard]] FileStamp stamp_of(const std::string& path);
// The request's files in order. Throws if one of its patterns matches nothing.
[[nodiscard]] std::vector<FileStamp> find_files(const FileRequest& request);

}  // namespace sluice::io
