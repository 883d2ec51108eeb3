#include "ranged_file.h"

#include "events.h"
#include "imports.h"
#include "io/io.h"

namespace sluice::web {
namespace {

class RangedFile final : public io::FileTable {
 public:
  RangedFile(u32 handle, Table& outline, Fetches& fetches, Workers& workers)
      : handle_(handle),
        fetches_(fetches),
        schema_(outline.schema()),
        outline_(outline.scan({}, workers).front()) {
    schema_.resize(schema_.size() / 2);
    const Vector sizes = outline_.columns.back()->decode(0, outline_.rows);
    for (size_t row = 0; row < sizes.size(); row += 2)
      parts_.push_back(
          {static_cast<u32>(sizes.integer(row)), static_cast<u64>(sizes.integer(row + 1))});
  }
  ~RangedFile() override { host_close_file(handle_); }

  [[nodiscard]] const Schema& schema() const override { return schema_; }
  [[nodiscard]] bool is_current() const override { return false; }
  [[nodiscard]] bool can_be_read_again() const override { return true; }
  [[nodiscard]] bool is_remote() const override { return true; }
  [[nodiscard]] bool must_request_parts() const override { return true; }
  [[nodiscard]] const std::string& name() const override { return schema_.front().name; }
  [[nodiscard]] std::span<const io::Part> parts() const override { return parts_; }

  [[nodiscard]] io::Bounds bounds(size_t part, size_t column) const override {
    if (column >= schema_.size() || !outline_.columns[column]) return {};
    const auto first = static_cast<u32>(2 * part);
    Vector ends = outline_.columns[column]->decode(first, 2);
    const Vector flags = outline_.columns[schema_.size() + column]->decode(first, 2);
    return {ends.valid(0) ? std::optional(std::move(ends)) : std::nullopt, flags.integer(0) != 0,
            flags.integer(1) != 0};
  }

  std::vector<Segment> scan(std::span<const size_t> /*columns*/, Workers& /*workers*/) override {
    throw std::logic_error("a file that is read by ranges was scanned whole");
  }

  std::shared_ptr<Pending> request_parts(std::span<const size_t> parts,
                                         std::span<const size_t> columns) override {
    if (columns.empty()) return nullptr;
    const std::shared_ptr<Fetch> fetch = fetches_.expect();
    requested_ = fetch;
    tell::read(handle_, parts, columns);
    return fetch;
  }

  Segment read_parts(std::span<const size_t> parts, std::span<const size_t> columns,
                     const io::TextPredicates& /*predicates*/, Workers& workers,
                     io::Meter& /*meter*/) const override {
    Segment segment;
    if (columns.empty()) {
      for (const size_t part : parts) segment.rows += parts_[part].rows;
    } else {
      segment = requested_.lock()->answer.value().table->scan({}, workers).front();
    }
    segment.columns.resize(fields().columns().size());
    return segment;
  }

 private:
  u32 handle_;
  Fetches& fetches_;
  Schema schema_;
  Segment outline_;
  std::vector<io::Part> parts_;
  std::weak_ptr<Fetch> requested_;
};

}  // namespace

TablePtr make_ranged_file(u32 handle, Table& outline, Fetches& fetches, Workers& workers) {
  return std::make_shared<RangedFile>(handle, outline, fetches, workers);
}

}  // namespace sluice::web
