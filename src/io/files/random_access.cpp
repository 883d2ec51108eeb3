#include "io/files/random_access.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.h"
#include "io/failures.h"

namespace sluice::io {

RandomAccessFile::RandomAccessFile(const std::string& path, const ByteSource* remote)
    : remote_(remote),
      descriptor_(remote != nullptr ? -1 : open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (remote_ == nullptr && descriptor_ < 0) fail_with_errno();
}

RandomAccessFile::~RandomAccessFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

u64 RandomAccessFile::size() const {
  if (remote_ != nullptr) return remote_->size();
  struct stat status{};
  if (fstat(descriptor_, &status) != 0) fail_with_errno();
  return static_cast<u64>(status.st_size);
}

void RandomAccessFile::read(u64 offset, std::span<char> out) const {
  if (remote_ != nullptr) return remote_->read(offset, out);
  while (!out.empty()) {
    const ssize_t count = pread(descriptor_, out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_with_errno();
    if (count == 0) fail(ErrorKind::File, "it ends too soon");
    offset += static_cast<u64>(count);
    out = out.subspan(static_cast<size_t>(count));
  }
}

}  // namespace sluice::io
