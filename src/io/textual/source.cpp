#include "io/textual/source.h"

#include <algorithm>

namespace sluice::io::textual {
namespace {

constexpr size_t kStepBytes = size_t{1} << 16;

}  // namespace

size_t next_line(std::string_view text, size_t at) {
  while (at < text.size() && text[at] != '\n' && text[at] != '\r') ++at;
  return at + (text.substr(at).starts_with("\r\n") ? 2 : (at < text.size() ? 1 : 0));
}

Excerpt Source::read(size_t begin, size_t bytes) const {
  bytes = std::min(bytes, size_ - begin);
  if (!file_) return {bytes_.view.substr(begin, bytes), begin};
  Excerpt excerpt{.begin = begin, .copy = Buffer<char>(bytes)};
  excerpt.may_have_changed = !file_->read(begin, excerpt.copy);
  excerpt.text = {excerpt.copy.data(), bytes};
  return excerpt;
}

Bytes Source::read_all() const {
  if (!file_) return {bytes_.view.substr(0, size_), bytes_.owner};
  const auto all = std::make_shared<Excerpt>(read(0, size_));
  return {all->text, all};
}

template <typename Visit>
void Source::for_each_line(size_t at, Visit visit) const {
  for (; at < size_; at += kStepBytes) {
    const Excerpt excerpt = read(at, kStepBytes + 1);
    const std::string_view text = excerpt.text;
    for (size_t own = 0; own < std::min(text.size(), kStepBytes); ++own) {
      const bool ends =
          text[own] == '\n' || (text[own] == '\r' && !text.substr(own).starts_with("\r\n"));
      if (ends && !visit(at + own + 1)) return;
    }
  }
}

u64 Source::line_of(size_t offset) const {
  u64 line = 1;
  for_each_line(0, [&](size_t start) { return start <= offset && ++line != 0; });
  return line;
}

size_t Source::skip_lines(size_t at, u64 lines) const {
  if (lines == 0) return at;
  size_t found = size_;
  for_each_line(at, [&](size_t start) {
    if (--lines == 0) found = start;
    return lines != 0;
  });
  return found;
}

size_t Source::start_of_last_line(size_t end, std::string_view ignored) const {
  for (size_t bytes = kStepBytes;; bytes *= 4) {
    const size_t begin = end - std::min(end, bytes);
    const Excerpt excerpt = read(begin, end - begin);
    const size_t last = excerpt.text.find_last_not_of(ignored);
    const size_t start =
        last == std::string_view::npos ? 0 : excerpt.text.find_last_of("\r\n", last) + 1;
    if (start != 0 || begin == 0) return begin + start;
  }
}

}  // namespace sluice::io::textual
