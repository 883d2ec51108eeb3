#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "function/expr.h"
#include "io/io.h"
#include "io/meter.h"

namespace sluice::exec {

// The segments of one scan, in order. Those of a streamed scan are read as they are asked for, and
// nothing else holds them, so memory does not grow with the files.
class SegmentSource {
 public:
  struct Request {
    std::vector<size_t> columns;
    ExprPtr filter;  // Parts in which it drops every row are never read.
    io::TextPredicates predicates;
    // Columns whose every combination is sure to make a group, or a distinct value to count.
    std::vector<size_t> keys;
    // Makes segments as large as they can be.
    bool at_once = false;
    bool spills = false;  // Whether its plan has run out of memory before.
    // The scan ends once its filter has kept this many rows, so segments start small.
    std::optional<u64> wanted;
    u64 least_rows = 0;  // Of a segment, as far as memory allows.
  };

  explicit SegmentSource(std::vector<Segment> segments);
  // Streams, unless that would read everything as it is in one segment, which the table then keeps.
  // The table must outlive the source.
  SegmentSource(io::FileTable& files, Request request, Workers& workers);
  SegmentSource(SegmentSource&&) noexcept;
  ~SegmentSource();

  Task<std::optional<Segment>> next();
  [[nodiscard]] bool is_at_end() const;
  // Merging a segment's groups costs time for each, so with many, later segments are larger.
  void note_groups(u64 groups);

  [[nodiscard]] bool is_streamed() const { return stream_ != nullptr; }
  [[nodiscard]] u64 skipped_rows() const;

 private:
  class Stream;

  std::vector<Segment> segments_;
  size_t given_ = 0;
  std::unique_ptr<Stream> stream_;
};

// A generous bound on what these columns take when they are loaded whole.
[[nodiscard]] u64 most_decoded_bytes(const io::FileTable& files, std::span<const size_t> columns);
// A closer figure for one column, from reading one of the files' parts.
[[nodiscard]] u64 estimate_loaded_bytes(const io::FileTable& files, size_t column,
                                        Workers& workers);

}  // namespace sluice::exec
