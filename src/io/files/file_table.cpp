#include <algorithm>
#include <mutex>

#include "base/url.h"
#include "io/context.h"
#include "io/files/hive.h"
#include "io/files/open.h"
#include "io/remote/file.h"

namespace sluice::io {
namespace {

class Files final : public FileTable {
 public:
  Files(FileRequest request, Workers& workers)
      : request_(std::move(request)),
        stamps_(find_files(request_)),
        name_(without_secrets(request_.patterns.front())),
        set_(open_all(workers)) {
    loaded_.resize(fields().columns().size());
    list_parts();
  }

  [[nodiscard]] const Schema& schema() const override { return set_.schema(); }

  [[nodiscard]] bool is_current() const override {
    try {
      return find_files(request_) == stamps_;
    } catch (const Error&) {
      return false;
    }
  }

  [[nodiscard]] bool can_be_read_again() const override {
    return std::ranges::none_of(
        stamps_, [](const FileStamp& stamp) { return stamp.size == 0 && !stamp.remote; });
  }

  std::vector<Segment> scan(std::span<const size_t> columns, Workers& workers) override {
    std::vector<Segment> segments = scan_with_fields(columns, workers);
    for (Segment& segment : segments) segment.columns.resize(schema().size());
    return segments;
  }

  std::vector<Segment> scan_with_fields(std::span<const size_t> columns,
                                        Workers& workers) override {
    const std::scoped_lock lock(mutex_);
    std::vector<size_t> missing;
    for (const size_t column : columns) {
      if (!loaded_[column] && std::ranges::count(missing, column) == 0) missing.push_back(column);
    }
    if (!segments_ || !missing.empty()) keep(missing, read(missing, workers));
    return *segments_;
  }

  [[nodiscard]] bool keeps(std::span<const size_t> columns) override {
    const std::scoped_lock lock(mutex_);
    return std::ranges::all_of(columns, [this](size_t column) { return loaded_[column]; });
  }

  void unload() override {
    const std::scoped_lock lock(mutex_);
    segments_.reset();
    loaded_.assign(loaded_.size(), false);
  }

  [[nodiscard]] bool is_remote() const override { return is_remote_; }
  [[nodiscard]] const std::string& name() const override { return name_; }
  [[nodiscard]] std::span<const Part> parts() const override { return parts_; }

  [[nodiscard]] Bounds bounds(size_t part, size_t column) const override {
    return set_.bounds(origins_[part].file, origins_[part].part, column);
  }

  Segment read_parts(std::span<const size_t> parts, std::span<const size_t> columns,
                     const TextPredicates& predicates, Workers& workers,
                     Meter& meter) const override {
    std::vector<Share> shares;
    std::vector<std::vector<size_t>> own_parts;
    for (const size_t part : parts) {
      if (shares.empty() || shares.back().file != origins_[part].file) {
        shares.push_back({origins_[part].file, 0});
        own_parts.emplace_back();
      }
      shares.back().bytes += parts_[part].bytes;
      own_parts.back().push_back(origins_[part].part);
    }
    remote::Fetch fetch;
    for (size_t at = 0; at < shares.size(); ++at)
      fetch_parts(shares[at].file, own_parts[at], columns, fetch);
    fetch.run();
    std::vector<Segment> pieces(shares.size());
    for_each_share(shares, workers, [&](size_t at) {
      const size_t file = shares[at].file;
      pieces[at] = while_unchanged(file, [&] {
        return set_.read_parts(file, own_parts[at], columns, predicates, workers, meter);
      });
    });
    const Segment whole = concatenate_segments(std::move(pieces), workers).front();
    Segment segment{whole.rows, std::vector<ColumnPtr>(loaded_.size())};
    for (size_t at = 0; at < columns.size(); ++at) segment.columns[columns[at]] = whole.columns[at];
    return segment;
  }

 private:
  struct Origin {
    size_t file;
    size_t part;
  };

  // How much of a file is to be read.
  struct Share {
    size_t file;
    u64 bytes;
  };

  FileSet open_all(Workers& workers) {
    const SetOptions options = take_set_options(request_);
    std::vector<PathColumn> path_columns = find_path_columns(stamps_, options.hive_partitioning);
    std::vector<FileSet::Member> members(stamps_.size());
    remote::Fetch fetch;
    for (const FileStamp& stamp : stamps_) {
      if (stamp.remote) within("file", stamp.path, [&] { fetch_to_open(stamp, request_, fetch); });
    }
    fetch.run();
    for_each_file(workers, [&](size_t index, Meter& meter) {
      members[index] = {stamps_[index].path, open_file(stamps_[index], request_, workers, meter)};
    });
    return {std::move(members), options, std::move(path_columns), workers};
  }

  void list_parts() {
    const auto parted = [](const FileSet::Member& member) {
      return dynamic_cast<const PartedFile*>(member.file.get());
    };
    if (!std::ranges::all_of(set_.members(), parted)) return;
    for (size_t file = 0; file < stamps_.size(); ++file) {
      const std::span<const Part> own = parted(set_.members()[file])->parts();
      is_remote_ |= parted(set_.members()[file])->is_remote();
      parts_.insert(parts_.end(), own.begin(), own.end());
      for (size_t part = 0; part < own.size(); ++part) origins_.push_back({file, part});
    }
  }

  // Small shares go to a thread each. A large one has all the threads to itself.
  void for_each_share(std::span<const Share> shares, Workers& workers,
                      const std::function<void(size_t)>& body) const {
    u64 total = 0;
    for (const Share& share : shares) total += share.bytes;
    const auto visit = [&](size_t at) {
      within("file", stamps_[shares[at].file].path, [&] { body(at); });
    };
    const u64 largest_small = std::max<u64>(3 * total / workers.size() / 2, u64{1} << 18);
    std::vector<size_t> small;
    for (size_t at = 0; at < shares.size(); ++at) {
      if (shares.size() > 1 && shares[at].bytes <= largest_small) {
        small.push_back(at);
      } else {
        visit(at);
      }
    }
    workers.for_each(small.size(), [&](size_t job, unsigned) { visit(small[job]); });
  }

  void for_each_file(Workers& workers, const std::function<void(size_t, Meter&)>& body) const {
    std::vector<Share> shares;
    u64 total = 0;
    for (const FileStamp& stamp : stamps_) {
      shares.push_back({shares.size(), stamp.size});
      total += stamp.size;
    }
    Meter meter(workers, name(), total);
    for_each_share(shares, workers, [&](size_t index) { body(index, meter); });
    meter.finish();
  }

  // A file that is rewritten in place would give old and new rows mixed. Text files watch for that
  // themselves, since they may grow, and so do remote ones.
  template <typename Read>
  std::invoke_result_t<Read> while_unchanged(size_t file, Read read) const {
    const auto require_unchanged = [&] {
      if (!set_.members()[file].file->infers_types() && !stamps_[file].remote &&
          stamp_of(stamps_[file].path) != stamps_[file])
        fail(ErrorKind::File, "it has changed since it was opened");
    };
    require_unchanged();
    auto result = read();
    require_unchanged();
    return result;
  }

  void fetch_parts(size_t file, std::span<const size_t> parts, std::span<const size_t> columns,
                   remote::Fetch& fetch) const {
    std::vector<ByteRange> ranges = set_.ranges_of(file, parts, columns);
    if (!ranges.empty()) fetch.add(*stamps_[file].remote, std::move(ranges));
  }

  void fetch_all_parts(std::span<const size_t> columns, remote::Fetch& fetch) const {
    std::vector<std::vector<size_t>> by_file(stamps_.size());
    for (const Origin& origin : origins_) by_file[origin.file].push_back(origin.part);
    for (size_t file = 0; file < by_file.size(); ++file)
      fetch_parts(file, by_file[file], columns, fetch);
    fetch.run();
  }

  std::vector<Segment> read(std::span<const size_t> columns, Workers& workers) const {
    std::vector<std::vector<Segment>> by_file(stamps_.size());
    remote::Fetch fetch;
    if (is_remote_) fetch_all_parts(columns, fetch);
    for_each_file(workers, [&](size_t file, Meter& meter) {
      by_file[file] =
          while_unchanged(file, [&] { return set_.read(file, columns, workers, meter); });
    });
    std::vector<Segment> all;
    for (const auto& segments : by_file) all.insert(all.end(), segments.begin(), segments.end());
    return all;
  }

  void keep(std::span<const size_t> columns, std::span<const Segment> fresh) {
    if (!segments_) {
      segments_.emplace();
      for (const Segment& segment : fresh) {
        segments_->push_back({segment.rows, std::vector<ColumnPtr>(loaded_.size())});
      }
    }
    if (!std::ranges::equal(*segments_, fresh, {}, &Segment::rows, &Segment::rows)) {
      fail(ErrorKind::File, "\"{}\" changed while it was being read", name());
    }
    for (size_t at = 0; at < columns.size(); ++at) {
      for (size_t segment = 0; segment < fresh.size(); ++segment) {
        (*segments_)[segment].columns[columns[at]] = fresh[segment].columns[at];
      }
      loaded_[columns[at]] = true;
    }
  }

  FileRequest request_;
  std::vector<FileStamp> stamps_;
  std::string name_;
  FileSet set_;
  bool is_remote_ = false;
  std::vector<Part> parts_;
  std::vector<Origin> origins_;  // Of each part.
  std::mutex mutex_;
  std::vector<bool> loaded_;
  std::optional<std::vector<Segment>> segments_;
};

}  // namespace

u64 FileTable::rows_in_parts() const {
  u64 rows = 0;
  for (const Part& part : parts()) rows += part.rows;
  return rows;
}

Segment FileTable::read_part(size_t part, std::span<const size_t> columns, Workers& workers) const {
  Meter meter(workers, name(), parts()[part].bytes);
  Segment segment = read_parts({&part, 1}, columns, {}, workers, meter);
  meter.finish();
  return segment;
}

std::shared_ptr<FileTable> open_files(const FileRequest& request, Workers& workers) {
  return std::make_shared<Files>(request, workers);
}

}  // namespace sluice::io
