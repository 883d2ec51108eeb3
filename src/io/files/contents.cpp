#include "io/files/contents.h"

#include <cstdio>

#include "base/os/temporary_file.h"
#include "io/failures.h"
#include "io/files/decompress.h"
#include "io/files/random_access.h"
#include "io/remote/file.h"

namespace sluice::io {
namespace {

// It opens the file for each read, since a glob may match more files than a process can keep open.
class LocalRanges final : public textual::Ranges {
 public:
  explicit LocalRanges(FileStamp stamp) : stamp_(std::move(stamp)) {}

  bool read(size_t offset, std::span<char> out) const override {
    RandomAccessFile(stamp_.path).read(offset, out);
    return stamp_of(stamp_.path) == stamp_;
  }

 private:
  FileStamp stamp_;
};

class TemporaryRanges final : public textual::Ranges {
 public:
  bool read(size_t offset, std::span<char> out) const override {
    file.read(offset, out);
    return true;
  }

  os::TemporaryFile file;
};

Bytes read_to_end(const std::string& path) {
  constexpr size_t kStepBytes = size_t{1} << 16;
  const auto close = [](std::FILE* file) { std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_with_errno();
  auto text = std::make_shared<Buffer<char>>();
  while (std::feof(file.get()) == 0) {
    const size_t done = text->size();
    text->resize(done + kStepBytes);
    text->resize(done + std::fread(text->data() + done, 1, kStepBytes, file.get()));
    if (std::ferror(file.get()) != 0) fail_with_errno();
  }
  return {{text->data(), text->size()}, text};
}

}  // namespace

textual::Source open_contents(const FileStamp& stamp) {
  constexpr u64 kMostHeld = u64{1} << 16;
  if (stamp.remote) return textual::Source(stamp.remote->read_all());
  if (stamp.size == 0) return textual::Source(read_to_end(stamp.path));
  const textual::Source file(std::make_shared<LocalRanges>(stamp), static_cast<size_t>(stamp.size));
  return stamp.size <= kMostHeld ? textual::Source(file.read_all()) : file;
}

textual::Source unpacked(const textual::Source& packed, const Workers& workers) {
  const u64 most_held = std::min(workers.budget().limit() / 16, u64{64} << 20);
  const auto held = std::make_shared<Buffer<char>>();
  std::shared_ptr<TemporaryRanges> spilled;
  size_t size = 0;
  const TakeBytes take = [&](std::string_view bytes) {
    size += bytes.size();
    if (size <= most_held) {
      held->insert(held->end(), bytes.begin(), bytes.end());
      return;
    }
    if (!spilled) {
      spilled = std::make_shared<TemporaryRanges>();
      const Buffer<char> start = std::move(*held);
      spilled->file.append({start.data(), start.size()});
    }
    spilled->file.append(bytes);
  };
  decompress_file(packed, take, workers);
  if (spilled) return {spilled, size};
  held->shrink_to_fit();
  return textual::Source(Bytes{{held->data(), size}, held});
}

}  // namespace sluice::io
