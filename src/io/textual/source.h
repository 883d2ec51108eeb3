#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/integers.h"
#include "io/bytes.h"

namespace sluice::io::textual {

// A file that is read by ranges. It is never mapped, since it might be cut short meanwhile.
class Ranges {
 public:
  Ranges() = default;
  Ranges(const Ranges&) = delete;
  Ranges& operator=(const Ranges&) = delete;
  virtual ~Ranges() = default;

  // Fills `out`, or throws. False if the file has been written to since it was opened.
  virtual bool read(size_t offset, std::span<char> out) const = 0;
};

// Some of a source's bytes.
struct Excerpt {
  std::string_view text;
  size_t begin = 0;  // In the source.
  bool may_have_changed = false;
  Buffer<char> copy;

  [[nodiscard]] size_t end() const { return begin + text.size(); }
};

// The bytes of a text file, in memory or not. Any number of threads may read them at once.
class Source {
 public:
  explicit Source(Bytes bytes) : bytes_(std::move(bytes)), size_(bytes_.view.size()) {}
  Source(std::shared_ptr<const Ranges> file, size_t size) : file_(std::move(file)), size_(size) {}

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_in_memory() const { return file_ == nullptr; }
  // Forgets all but the first bytes.
  void cut(size_t size) { size_ = size; }

  // Fewer at the end.
  [[nodiscard]] Excerpt read(size_t begin, size_t bytes) const;
  [[nodiscard]] Bytes read_all() const;

  // The first line is 1.
  [[nodiscard]] u64 line_of(size_t offset) const;
  // The start of the line that many below the one that holds `at`, or the end.
  [[nodiscard]] size_t skip_lines(size_t at, u64 lines) const;
  // The start of the line that holds the last byte before `end` which is none of `ignored`.
  [[nodiscard]] size_t start_of_last_line(size_t end, std::string_view ignored = " \r\n") const;

 private:
  // Calls `visit(start)` for each line after `at`, until that returns false.
  template <typename Visit>
  void for_each_line(size_t at, Visit visit) const;

  Bytes bytes_;
  std::shared_ptr<const Ranges> file_;
  size_t size_;
};

// The start of the line after the one that holds `at`, or the end of the text.
[[nodiscard]] size_t next_line(std::string_view text, size_t at);

}  // namespace sluice::io::textual
