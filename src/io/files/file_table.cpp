#include <algorithm>
#include <mutex>

#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/files/open.h"
#include "io/files/widen.h"
#include "io/io.h"

namespace sluice::io {
namespace {

class Files final : public FileTable {
 public:
  Files(FileRequest request, Workers& workers)
      : request_(std::move(request)), stamps_(find_files(request_)), members_(stamps_.size()) {
    for_each_file(workers, [&](size_t index, Meter& meter) {
      members_[index].file = open_file(stamps_[index], request_, workers, meter);
    });
    CommonSchema common;
    for (size_t index = 0; index < members_.size(); ++index) {
      const std::string& path = stamps_[index].path;
      Member& member = members_[index];
      member.places = within("file", path, [&] {
        return common.include(member.file->schema(), member.file->infers_types(), path);
      });
    }
    schema_ = common.finish();
    loaded_.resize(schema_.size());
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] bool is_current() const override {
    try {
      return find_files(request_) == stamps_;
    } catch (const Error&) {
      return false;
    }
  }

  std::vector<Segment> scan(std::span<const size_t> columns, Workers& workers) override {
    const std::scoped_lock lock(mutex_);
    std::vector<size_t> missing;
    for (const size_t column : columns) {
      if (!loaded_[column] && std::ranges::count(missing, column) == 0) missing.push_back(column);
    }
    if (!segments_ || !missing.empty()) keep(missing, read(missing, workers));
    return *segments_;
  }

 private:
  struct Member {
    std::unique_ptr<DataFile> file;
    std::vector<size_t> places;  // Of the table's columns in the file.
  };

  // Small files share the threads, a file to each. A large one has them all to itself.
  void for_each_file(Workers& workers, const std::function<void(size_t, Meter&)>& body) const {
    u64 total = 0;
    for (const FileStamp& stamp : stamps_) total += stamp.size;
    Meter meter(workers, request_.patterns.front(), total);
    const auto visit = [&](size_t index) {
      within("file", stamps_[index].path, [&] { body(index, meter); });
    };
    const u64 largest_small = std::max<u64>(total / workers.size() / 2, u64{1} << 18);
    std::vector<size_t> small;
    for (size_t index = 0; index < stamps_.size(); ++index) {
      if (stamps_.size() > 1 && stamps_[index].size <= largest_small) {
        small.push_back(index);
      } else {
        visit(index);
      }
    }
    workers.for_each(small.size(), [&](size_t job, unsigned) { visit(small[job]); });
    meter.finish();
  }

  std::vector<Segment> read_file(size_t index, std::span<const size_t> columns, Workers& workers,
                                 Meter& meter) const {
    if (stamp_of(stamps_[index].path) != stamps_[index]) {
      fail(ErrorKind::File, "it has changed since it was opened");
    }
    const Member& member = members_[index];
    std::vector<WantedColumn> wanted;
    for (const size_t column : columns) {
      wanted.push_back({member.places[column], schema_[column].type});
    }
    std::vector<Segment> segments = member.file->read(wanted, workers, meter);
    for (Segment& segment : segments) {
      for (size_t at = 0; at < columns.size(); ++at) {
        const Field& field = schema_[columns[at]];
        segment.columns[at] = within(
            "column", field.name, [&] { return widen(segment.columns[at], field.type, workers); });
      }
    }
    return segments;
  }

  std::vector<Segment> read(std::span<const size_t> columns, Workers& workers) const {
    std::vector<std::vector<Segment>> by_file(members_.size());
    for_each_file(workers, [&](size_t index, Meter& meter) {
      by_file[index] = read_file(index, columns, workers, meter);
    });
    std::vector<Segment> all;
    for (const auto& segments : by_file) all.insert(all.end(), segments.begin(), segments.end());
    return all;
  }

  void keep(std::span<const size_t> columns, std::span<const Segment> fresh) {
    if (!segments_) {
      segments_.emplace();
      for (const Segment& segment : fresh) {
        segments_->push_back({segment.rows, std::vector<ColumnPtr>(schema_.size())});
      }
    }
    if (!std::ranges::equal(*segments_, fresh, {}, &Segment::rows, &Segment::rows)) {
      fail(ErrorKind::File, "\"{}\" changed while it was being read", request_.patterns.front());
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
  std::vector<Member> members_;
  Schema schema_;
  std::mutex mutex_;
  std::vector<bool> loaded_;
  std::optional<std::vector<Segment>> segments_;
};

}  // namespace

std::shared_ptr<FileTable> open_files(const FileRequest& request, Workers& workers) {
  return std::make_shared<Files>(request, workers);
}

}  // namespace sluice::io
