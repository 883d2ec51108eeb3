#include <algorithm>
#include <mutex>

#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/files/hive.h"
#include "io/files/open.h"
#include "io/files/widen.h"
#include "io/io.h"
#include "table/encode.h"
#include "table/text_cursor.h"

namespace sluice::io {
namespace {

class Files final : public FileTable {
 public:
  Files(FileRequest request, Workers& workers)
      : request_(std::move(request)), stamps_(find_files(request_)), members_(stamps_.size()) {
    std::vector<PathColumn> path_columns = find_path_columns(stamps_, request_);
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
    for (PathColumn& column : path_columns) add_path_column(std::move(column));
    loaded_.resize(schema_.size());
    list_parts();
  }

  [[nodiscard]] const Schema& schema() const override { return schema_; }

  [[nodiscard]] bool is_current() const override {
    try {
      return find_files(request_) == stamps_;
    } catch (const Error&) {
      return false;
    }
  }

  [[nodiscard]] bool can_be_read_again() const override {
    return std::ranges::none_of(stamps_, [](const FileStamp& stamp) { return stamp.size == 0; });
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

  [[nodiscard]] const std::string& name() const override { return request_.patterns.front(); }
  [[nodiscard]] std::span<const Part> parts() const override { return parts_; }

  [[nodiscard]] Bounds bounds(size_t part, size_t column) const override {
    if (const auto found = by_path_.find(column); found != by_path_.end()) {
      const Vector ends = found->second.repeat(origins_[part].file, 2);
      return ends.valid(0) ? Bounds{ends, false} : Bounds{.may_hold_value = false};
    }
    const Member& member = members_[origins_[part].file];
    const size_t place = member.places[column];
    if (member.file->schema()[place].type != schema_[column].type) return {};
    return member.parted().bounds(origins_[part].part, place);
  }

  Segment read_parts(std::span<const size_t> parts, std::span<const size_t> columns,
                     const TextScreens& screens, Workers& workers, Meter& meter) const override {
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
    std::vector<Segment> pieces(shares.size());
    for_each_share(shares, workers, [&](size_t at) {
      const size_t file = shares[at].file;
      pieces[at] = members_[file].parted().read_parts(
          own_parts[at], wanted_of(file, columns, screens), workers, meter);
      require_unchanged(file);
      complete(pieces[at], file, columns, workers);
    });
    const Segment joined = join_segments(std::move(pieces), workers).front();
    Segment segment{joined.rows, std::vector<ColumnPtr>(schema_.size())};
    for (size_t at = 0; at < columns.size(); ++at)
      segment.columns[columns[at]] = joined.columns[at];
    return segment;
  }

 private:
  struct Member {
    std::unique_ptr<DataFile> file;
    std::vector<size_t> places;  // Of the table's columns in the file.

    [[nodiscard]] const PartedFile& parted() const { return dynamic_cast<PartedFile&>(*file); }
  };

  struct Origin {
    size_t file;
    size_t part;
  };

  // How much of a file is to be read.
  struct Share {
    size_t file;
    u64 bytes;
  };

  // It takes the place of a column of its name in the files.
  void add_path_column(PathColumn column) {
    const auto same = std::ranges::find_if(
        schema_, [&](const Field& field) { return equal_ignoring_case(field.name, column.name); });
    const auto place = static_cast<size_t>(same - schema_.begin());
    if (place == schema_.size()) schema_.push_back({std::move(column.name)});
    schema_[place] = {schema_[place].name, column.values.type()};
    by_path_[place] = std::move(column.values);
  }

  void list_parts() {
    const auto is_parted = [](const Member& member) {
      return dynamic_cast<const PartedFile*>(member.file.get()) != nullptr;
    };
    if (!std::ranges::all_of(members_, is_parted)) return;
    for (size_t file = 0; file < members_.size(); ++file) {
      const std::span<const Part> own = members_[file].parted().parts();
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

  // Called after a read too, since a file that is rewritten in place gives old and new rows mixed.
  void require_unchanged(size_t file) const {
    if (stamp_of(stamps_[file].path) != stamps_[file]) {
      fail(ErrorKind::File, "it has changed since it was opened");
    }
  }

  // Throws if the file is no longer the one that was opened.
  std::vector<WantedColumn> wanted_of(size_t file, std::span<const size_t> columns,
                                      const TextScreens& screens = {}) const {
    require_unchanged(file);
    std::vector<WantedColumn> wanted;
    for (const size_t column : columns) {
      if (by_path_.contains(column)) continue;
      wanted.push_back({members_[file].places[column], schema_[column].type});
      if (screens.contains(column)) wanted.back().screen = screens.at(column).get();
    }
    return wanted;
  }

  // Adds what the file's path gives, and widens what the file gave.
  void complete(Segment& segment, size_t file, std::span<const size_t> columns,
                Workers& workers) const {
    for (size_t at = 0; at < columns.size(); ++at) {
      if (const auto found = by_path_.find(columns[at]); found != by_path_.end()) {
        segment.columns.insert(
            segment.columns.begin() + static_cast<std::ptrdiff_t>(at),
            encode_column(found->second.slice(file, 1), Buffer<i32>(segment.rows, 0), workers));
      }
      const Field& field = schema_[columns[at]];
      segment.columns[at] = within("column", field.name,
                                   [&] { return widen(segment.columns[at], field.type, workers); });
    }
  }

  std::vector<Segment> read(std::span<const size_t> columns, Workers& workers) const {
    std::vector<std::vector<Segment>> by_file(members_.size());
    for_each_file(workers, [&](size_t index, Meter& meter) {
      by_file[index] = members_[index].file->read(wanted_of(index, columns), workers, meter);
      require_unchanged(index);
      for (Segment& segment : by_file[index]) complete(segment, index, columns, workers);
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
  std::vector<Member> members_;
  Schema schema_;
  std::map<size_t, Vector> by_path_;  // Each file's value, for the columns that paths give.
  std::vector<Part> parts_;
  std::vector<Origin> origins_;  // Of each part.
  std::mutex mutex_;
  std::vector<bool> loaded_;
  std::optional<std::vector<Segment>> segments_;
};

}  // namespace

std::shared_ptr<FileTable> open_files(const FileRequest& request, Workers& workers) {
  return std::make_shared<Files>(request, workers);
}

}  // namespace sluice::io
