#include "io/remote/file.h"

#include <algorithm>

#include "base/error.h"

namespace sluice::io::remote {
namespace {

[[noreturn]] void fail_as_changed() { fail(ErrorKind::File, "it has changed since it was opened"); }

}  // namespace

u64 File::size() const {
  const std::scoped_lock lock(mutex_);
  return whole_ ? whole_->size() : size_;
}

bool File::is_same_as(const File& other) const {
  return !comes_whole() && version_ == other.version_ && size_ == other.size_ &&
         target_ == other.target_;
}

Bytes File::held(ByteRange range) const {
  const std::scoped_lock lock(mutex_);
  Piece piece = whole_;
  u64 start = 0;
  if (auto after = pieces_.upper_bound(range.begin); !piece && after != pieces_.begin()) {
    start = (--after)->first;
    piece = after->second.lock();
  }
  if (!piece || range.end > start + piece->size()) return {};
  return {{piece->data() + (range.begin - start), static_cast<size_t>(range.size())}, piece};
}

void File::hold(u64 offset, const Piece& piece, bool for_good) const {
  const std::scoped_lock lock(mutex_);
  if (for_good && !whole_) whole_ = piece;
  // One that starts within this piece would hide it from `held`.
  pieces_.erase(pieces_.lower_bound(offset), pieces_.lower_bound(offset + piece->size()));
  pieces_[offset] = piece;
}

Bytes File::bytes_of(ByteRange range) const {
  if (range.size() == 0) return {""};
  if (Bytes bytes = held(range); bytes.owner) return bytes;
  if (range.end > size()) fail(ErrorKind::File, "it ends too soon");
  const auto piece = std::make_shared<Buffer<char>>(range.size());
  Request request = request_for(range, piece->data());
  request.target.name.clear();  // A reader's errors are named by its caller.
  perform({&request, 1});
  return {{piece->data(), piece->size()}, piece};
}

void File::read(u64 offset, std::span<char> out) const {
  const Bytes bytes = bytes_of({offset, offset + out.size()});
  std::ranges::copy(bytes.view, out.begin());
}

Bytes File::read_all() const {
  Fetch fetch;
  fetch.add(*this, {{0, size()}});
  fetch.run();
  return bytes_of({0, size()});
}

// A cache may answer with the whole file, though it gave a range before.
Request File::request_for(ByteRange range, char* out) const {
  const auto check = [this, range](const Reply& reply) {
    if (reply.status == 404 || reply.status == 416) fail_as_changed();
    if (!reply.is_success()) fail_with_status(target_, reply);
    if (reply.version() != version_ || reply.file_size.value_or(size_) != size_) fail_as_changed();
    if (reply.offset > range.begin || (reply.status == 206 && !reply.file_size))
      fail(ErrorKind::File, "the server sent other bytes than it was asked for");
  };
  const auto take = [=](const Reply& reply, u64 offset, std::string_view bytes) {
    check(reply);
    const u64 end = offset + bytes.size();
    const u64 first = std::max(offset, range.begin);
    if (const u64 last = std::min(end, range.end); first < last)
      std::copy_n(bytes.data() + (first - offset), last - first, out + (first - range.begin));
    return end <= range.end;
  };
  return {target_, range, take, [=](const Reply& reply, u64 end) {
            check(reply);
            if (end < range.end)
              fail(ErrorKind::File, "the server sent fewer bytes than it was asked for");
          }};
}

Request File::request_for_whole(Buffer<char>& out) const {
  const auto take = [&out](const Reply&, u64 offset, std::string_view bytes) {
    out.resize(static_cast<size_t>(std::min<u64>(offset, out.size())));
    out.insert(out.end(), bytes.begin(), bytes.end());
    return true;
  };
  return {target_, std::nullopt, take, [this, &out](const Reply& reply, u64 end) {
            if (reply.status != 200) fail_with_status(target_, reply);
            if (!reply.marks_its_end)
              fail(ErrorKind::File,
                   "the server does not say where it ends, so a dropped connection would go "
                   "unseen; download it first");
            out.resize(static_cast<size_t>(end));
          }};
}

void Fetch::add(const File& file, std::vector<ByteRange> ranges) {
  // One connection seldom fills a link, and a request that fails starts again.
  constexpr u64 kLongestRequest = u64{1} << 22;
  if (file.comes_whole()) {
    if (file.held({}).owner) return;
    wanted_.push_back({&file, 0, std::make_shared<Buffer<char>>()});
    requests_.push_back(file.request_for_whole(*wanted_.back().piece));
    return;
  }
  for (const ByteRange& range : coalesced(std::move(ranges), file.size_)) {
    if (file.held(range).owner) continue;
    const auto piece = std::make_shared<Buffer<char>>(range.size());
    wanted_.push_back({&file, range.begin, piece});
    for (u64 begin = range.begin; begin < range.end; begin += kLongestRequest) {
      requests_.push_back(file.request_for({begin, std::min(begin + kLongestRequest, range.end)},
                                           piece->data() + (begin - range.begin)));
    }
  }
}

void Fetch::run() {
  constexpr u64 kSmallFile = u64{1} << 16;
  perform(std::exchange(requests_, {}));
  for (const auto& [file, offset, piece] : wanted_) {
    const bool is_small_file = piece->size() == file->size_ && file->size_ <= kSmallFile;
    file->hold(offset, piece, file->comes_whole() || is_small_file);
  }
}

}  // namespace sluice::io::remote
