#include "base/os/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "base/error.h"

namespace sluice::os {

TemporaryFile::TemporaryFile() {
  const char* const chosen = std::getenv("TMPDIR");
  folder_ = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string name = folder_ + "/sluice-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_to("create");
  unlink(name.c_str());
}

TemporaryFile::~TemporaryFile() { close(descriptor_); }

u64 TemporaryFile::append(std::string_view bytes) {
  const u64 offset = size_.fetch_add(bytes.size());
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t more =
        pwrite(descriptor_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
    if (more < 0) fail_to("write");
    done += static_cast<size_t>(more);
  }
  return offset;
}

std::string TemporaryFile::read(u64 offset, size_t size) const {
  std::string bytes(size, '\0');
  for (size_t done = 0; done < size;) {
    const ssize_t more =
        pread(descriptor_, &bytes[done], size - done, static_cast<off_t>(offset + done));
    if (more <= 0) fail_to("read");
    done += static_cast<size_t>(more);
  }
  return bytes;
}

void TemporaryFile::fail_to(std::string_view action) const {
  fail(ErrorKind::File,
       "the statement needs more than the memory limit, and cannot {} a temporary file in \"{}\": "
       "{}; TMPDIR can name another folder",
       action, folder_, std::generic_category().message(errno));
}

}  // namespace sluice::os
