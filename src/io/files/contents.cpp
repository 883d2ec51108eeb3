#include "io/files/contents.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cstdio>

#include "base/buffer.h"
#include "base/error.h"
#include "base/integers.h"
#include "io/failures.h"

namespace sluice::io {
namespace {

// A process may hold only so many mappings, and a glob may match more files than that.
constexpr i64 kSmallestMapped = i64{1} << 20;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

// Mapped pages count as the process's memory until it gives them up.
void release_pages([[maybe_unused]] std::string_view mapped, [[maybe_unused]] size_t begin,
                   [[maybe_unused]] size_t end) {
#ifdef __linux__
  // The system maps a page's neighbours along with it. This is also a multiple of any page size.
  constexpr size_t kAround = size_t{1} << 16;
  begin = (std::max(begin, kAround) - kAround) / kAround * kAround;
  end = std::min(mapped.size(), end + (2 * kAround));
  madvise(const_cast<char*>(mapped.data()) + begin, end - begin, MADV_DONTNEED);
#endif
}

Bytes map_whole(std::FILE* file, size_t size) {
  void* const start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file), 0);
  if (start == MAP_FAILED) fail_with_errno();
  return {{static_cast<const char*>(start), size},
          std::shared_ptr<void>(start, [size](void* place) { munmap(place, size); }),
          release_pages};
}

Bytes read_to_end(std::FILE* file) {
  auto text = std::make_shared<Buffer<char>>();
  std::array<char, size_t{1} << 14> block;
  while (std::feof(file) == 0) {
    const size_t count = std::fread(block.data(), 1, block.size(), file);
    if (std::ferror(file) != 0) fail_with_errno();
    text->resize(text->size() + count);
    std::copy_n(block.data(), count, text->data() + text->size() - count);
  }
  return {{text->data(), text->size()}, text};
}

}  // namespace

Bytes read_contents(const std::string& path) {
  const std::unique_ptr<std::FILE, Close> file(std::fopen(path.c_str(), "rb"));
  struct stat status{};
  if (!file || fstat(fileno(file.get()), &status) != 0) fail_with_errno();
  if (!S_ISREG(status.st_mode) || status.st_size < kSmallestMapped) return read_to_end(file.get());
  if (static_cast<u64>(status.st_size) > SIZE_MAX) {
    fail(ErrorKind::File, "it is larger than this machine's address space");
  }
  return map_whole(file.get(), static_cast<size_t>(status.st_size));
}

}  // namespace sluice::io
