#include "base/os/private_files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace sluice::os {

void make_private_folder(const std::filesystem::path& folder) { mkdir(folder.c_str(), S_IRWXU); }

bool is_private_folder(const std::filesystem::path& folder) {
  struct stat status{};
  return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void write_private_file(const std::filesystem::path& file, std::string_view contents) {
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  const bool is_whole =
      write(descriptor, contents.data(), contents.size()) == static_cast<ssize_t>(contents.size());
  if (close(descriptor) != 0 || !is_whole || std::rename(draft.c_str(), file.c_str()) != 0)
    unlink(draft.c_str());
}

void mark_as_used(const std::filesystem::path& file) {
  utimensat(AT_FDCWD, file.c_str(), nullptr, 0);
}

}  // namespace sluice::os
