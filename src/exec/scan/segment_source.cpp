#include "exec/scan/segment_source.h"

#include <algorithm>
#include <utility>

#include "optimizer/part_filter.h"

namespace sluice::exec {
namespace {

u64 bytes_in_a_row(const Segment& segment) {
  u64 bytes = 0;
  for (const ColumnPtr& column : segment.columns) bytes += column ? column->codes().width() : 0;
  return bytes;
}

// Zero if they are too few to be worth the sample.
u64 estimate_groups(const Segment& segment, std::span<const size_t> keys) {
  constexpr double kFewGroups = 1 << 14;
  double most = 1;
  std::vector<const Codes*> codes;
  for (const size_t key : keys) {
    most *= static_cast<double>(segment.columns[key]->encoding().last_code()) + 1;
    codes.push_back(&segment.columns[key]->codes());
  }
  return most <= kFewGroups ? 0 : static_cast<u64>(count_combinations(codes).count);
}

// What these columns of a part take once they are decoded, roughly.
u64 decoded_bytes(const io::Part& part, const Schema& schema, std::span<const size_t> columns) {
  constexpr u64 kCompression = 4;
  const auto is_text = [&](size_t column) { return schema[column].type.is_bytes(); };
  return (u64{part.rows} * sizeof(u64) * columns.size()) +
         (std::ranges::any_of(columns, is_text) ? kCompression * part.bytes : 0);
}

// What so many rows would take, if they were like these.
u64 bytes_of_rows_like(const Segment& sample, u64 rows) {
  return static_cast<u64>(u128{bytes_of({&sample, 1})} * rows / std::max(sample.rows, 1U));
}

}  // namespace

u64 most_decoded_bytes(const io::FileTable& files, std::span<const size_t> columns) {
  u64 bytes = 0;
  for (const io::Part& part : files.parts())
    bytes += decoded_bytes(part, files.fields().columns(), columns);
  return bytes;
}

u64 estimate_loaded_bytes(const io::FileTable& files, size_t column, Workers& workers) {
  const std::span<const io::Part> parts = files.parts();
  const auto largest =
      static_cast<size_t>(std::ranges::max_element(parts, {}, &io::Part::rows) - parts.begin());
  return bytes_of_rows_like(files.read_part(largest, {&column, 1}, workers), files.rows_in_parts());
}

class SegmentSource::Stream {
 public:
  Stream(io::FileTable& files, Request request, Workers& workers)
      : files_(files),
        request_(std::move(request)),
        workers_(workers),
        chosen_(optimizer::parts_to_read(files, request_.filter)) {
    for (const size_t part : chosen_) {
      chosen_rows_ += files.parts()[part].rows;
      chosen_bytes_ += files.parts()[part].bytes;
    }
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() {
    // A scan that ends early must still end its progress.
    try {
      finish_meter();
    } catch (...) {  // NOLINT(bugprone-empty-catch): the statement's own outcome matters more.
    }
  }

  [[nodiscard]] u64 skipped_rows() const { return files_.rows_in_parts() - chosen_rows_; }
  [[nodiscard]] bool is_single() const {
    return done_ == 0 && !chosen_.empty() && next_count() == chosen_.size();
  }
  [[nodiscard]] bool is_at_end() const { return !ahead_ && done_ == chosen_.size(); }

  void note_groups(u64 groups) { groups_ = std::max(groups_, groups); }

  // With very many groups, two segments take far longer than one and little less memory. The first
  // segment shows that before anything is merged.
  void look_at_keys() {
    if (request_.keys.empty() || chosen_.empty() || is_single() || files_.is_remote()) return;
    ahead_ = next();
    note_groups(estimate_groups(ahead_.value(), request_.keys));
    if (2 * rows_for_groups() < chosen_rows_) return;
    if (bytes_of_rows_like(ahead_.value(), chosen_rows_) > workers_.budget().limit() / 8) return;
    ahead_.reset();
    done_ = 0;
    request_.at_once = true;
  }

  [[nodiscard]] std::shared_ptr<Pending> request_next() {
    if (!files_.must_request_parts() || is_at_end()) return nullptr;
    return files_.request_parts(std::span(chosen_).subspan(done_, next_count()), request_.columns);
  }

  std::optional<Segment> next() {
    if (ahead_) return std::exchange(ahead_, std::nullopt);
    if (done_ == chosen_.size()) return std::nullopt;
    if (done_ == 0) meter_.emplace(workers_, files_.name(), chosen_bytes_);
    const auto parts = std::span(chosen_).subspan(done_, next_count());
    Segment segment =
        files_.read_parts(parts, request_.columns, request_.predicates, workers_, meter_.value());
    done_ += parts.size();
    done_rows_ += segment.rows;
    row_bytes_ = bytes_in_a_row(segment);
    if (done_ == chosen_.size()) finish_meter();
    return segment;
  }

 private:
  void finish_meter() {
    if (meter_) meter_->finish();
    meter_.reset();
  }

  // Merging a group on one thread takes about as long as reading this many rows on each.
  [[nodiscard]] u64 rows_for_groups() const { return 6 * groups_ * workers_.size(); }

  // Enough to outweigh what planning a segment and waking the threads take.
  [[nodiscard]] u64 usual_rows() const {
    constexpr u64 kFewestRows = 400'000;
    constexpr u64 kFewestThreadRows = 100'000;
    constexpr u64 kThreadBytes = u64{1} << 18;
    // Each segment of remote files costs a round trip.
    if (request_.at_once || request_.columns.empty() || files_.is_remote()) return kSegmentRows;
    const u64 thread_rows =
        std::max(kFewestThreadRows, row_bytes_ == 0 ? 0 : kThreadBytes / row_bytes_);
    return std::max(
        {kFewestRows, thread_rows * workers_.size(), rows_for_groups(), request_.least_rows});
  }

  [[nodiscard]] size_t next_count() const {
    const u64 usual = usual_rows();
    const u64 early = request_.wanted ? std::max(*request_.wanted, 2 * done_rows_) : usual;
    // Every thread has as many parts, and none is left over for a segment of its own.
    const size_t round = early < usual ? 1 : workers_.size();
    const size_t left = chosen_.size() - done_;
    const MemoryBudget& budget = workers_.budget();
    const u64 usual_bytes = request_.at_once ? UINT64_MAX : budget.limit() / 16;
    // More is worth it until each thread has a part.
    const u64 free_bytes = budget.limit() - std::min(budget.limit(), budget.used());
    const u64 most_bytes = std::max(usual_bytes, request_.spills ? 0 : free_bytes / 3);
    size_t count = 0;
    for (u64 rows = 0, bytes = 0; count < left; ++count) {
      const bool is_enough = count != 0 && rows >= std::min(usual, early) && count % round == 0;
      if (is_enough && 2 * (left - count) >= round) break;
      const io::Part& part = files_.parts()[chosen_[done_ + count]];
      rows += part.rows;
      bytes += decoded_bytes(part, files_.fields().columns(), request_.columns);
      if (rows > kSegmentRows || (count != 0 && bytes > (count < round ? most_bytes : usual_bytes)))
        break;
    }
    return count;
  }

  io::FileTable& files_;
  Request request_;
  Workers& workers_;
  std::vector<size_t> chosen_;
  u64 chosen_rows_ = 0;
  u64 chosen_bytes_ = 0;
  size_t done_ = 0;
  u64 done_rows_ = 0;
  u64 row_bytes_ = 0;  // In the last segment.
  u64 groups_ = 0;
  std::optional<Segment> ahead_;
  std::optional<io::Meter> meter_;
};

SegmentSource::SegmentSource(std::vector<Segment> segments) : segments_(std::move(segments)) {}

SegmentSource::SegmentSource(io::FileTable& files, Request request, Workers& workers) {
  const std::vector<size_t> columns = request.columns;
  const bool has_predicates = !request.predicates.empty();
  stream_ = std::make_unique<Stream>(files, std::move(request), workers);
  stream_->look_at_keys();
  if (files.parts().empty() || (stream_->skipped_rows() == 0 && !has_predicates &&
                                !files.must_request_parts() && stream_->is_single())) {
    stream_.reset();
    segments_ = files.scan_with_fields(columns, workers);
  }
}

SegmentSource::SegmentSource(SegmentSource&&) noexcept = default;
SegmentSource::~SegmentSource() = default;

Task<std::optional<Segment>> SegmentSource::next() {
  if (stream_) {
    const std::shared_ptr<Pending> arrival = stream_->request_next();
    if (arrival) co_await Until{*arrival};
    co_return stream_->next();
  }
  if (given_ == segments_.size()) co_return std::nullopt;
  co_return std::move(segments_[given_++]);
}

bool SegmentSource::is_at_end() const {
  return stream_ ? stream_->is_at_end() : given_ == segments_.size();
}

void SegmentSource::note_groups(u64 groups) {
  if (stream_) stream_->note_groups(groups);
}

u64 SegmentSource::skipped_rows() const { return stream_ ? stream_->skipped_rows() : 0; }

}  // namespace sluice::exec
