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

void TemporaryFile::read(u64 offset, std::span<char> out) const {
  for (size_t done = 0; done < out.size();) {
    const ssize_t more =
        pread(descriptor_, &out[done], out.size() - done, static_cast<off_t>(offset + done));
    if (more <= 0) fail_to("read");
    done += static_cast<size_t>(more);
  }
}

void TemporaryFile::fail_to(std::string_view action) const {
  fail(ErrorKind::File,
       "cannot {} a temporary file in \"{}\", for what memory has no room for: {}; TMPDIR can name "
       "another folder",
       action, folder_, std::generic_category().message(errno));
}

}  // namespace sluice::os
