// Files on a server. A reader first says what it will read, so that all of it travels at once:
//
//   find_files    each file's size and version, from a listing or a request for one byte
//   Fetch         ranges of any number of files, coalesced, and held while it lives
//   File::read    takes bytes from a Fetch that has them, or else asks for them alone
//
// Every reply must have the version that was found, so no query mixes two.
#pragma once

#include <map>
#include <mutex>

#include "base/buffer.h"
#include "io/bytes.h"
#include "io/remote/http.h"

namespace sluice::io::remote {

class File final : public ByteSource {
 public:
  // Without a version, ranges could not be trusted to belong together, so it comes in one piece.
  File(Target target, u64 size, std::string version)
      : target_(std::move(target)), size_(size), version_(std::move(version)) {}

  [[nodiscard]] const std::string& name() const { return target_.name; }
  [[nodiscard]] bool comes_whole() const override { return version_.empty(); }
  // If it comes whole, this is only an estimate until it has come.
  [[nodiscard]] u64 size() const override;
  [[nodiscard]] bool is_same_as(const File& other) const;

  // Any number of threads may call these.
  void read(u64 offset, std::span<char> out) const override;
  [[nodiscard]] Bytes read_all() const;

 private:
  friend class Fetch;
  using Piece = std::shared_ptr<Buffer<char>>;

  // Without an owner unless one piece has them all.
  [[nodiscard]] Bytes held(ByteRange range) const;
  [[nodiscard]] Bytes bytes_of(ByteRange range) const;
  void hold(u64 offset, const Piece& piece, bool for_good) const;
  [[nodiscard]] Request request_for(ByteRange range, char* out) const;
  [[nodiscard]] Request request_for_whole(Buffer<char>& out) const;

  Target target_;
  u64 size_;
  std::string version_;
  mutable std::mutex mutex_;
  mutable std::map<u64, std::weak_ptr<Buffer<char>>> pieces_;  // By offset.
  mutable Piece whole_;
};

// The files must outlive it.
class Fetch {
 public:
  // The ranges may overlap, or reach past the end.
  void add(const File& file, std::vector<ByteRange> ranges);
  void run();

 private:
  struct Wanted {
    const File* file;
    u64 offset;
    File::Piece piece;
  };

  std::vector<Wanted> wanted_;
  std::vector<Request> requests_;
};

// For each URL, the files that it names, sorted. Only a glob or a folder may have none.
[[nodiscard]] std::vector<std::vector<std::shared_ptr<const File>>> find_files(
    std::span<const std::string> urls);

}  // namespace sluice::io::remote
