#pragma once

#include "exec/join/build_side.h"

namespace sluice::exec::join {

// Says of each probe row whether it has a match, for a semi, anti or mark join.
class Marker {
 public:
  // The codes of the marks, as `encoding` has them.
  static constexpr u8 kFalse = 0;
  static constexpr u8 kTrue = 1;
  static constexpr u8 kNull = 2;

  Marker(Chunk build, const logical::Node& join, Execution& execution);

  // The probe side has rows, and no filters.
  Task<Buffer<u8>> marks_of(const Chunk& probe);

  [[nodiscard]] static Task<ColumnPtr> as_column(std::span<const u8> marks, Workers& workers);

 private:
  // For `x op ANY y`, which is NULL for want of a TRUE if it meets a row where x or y is NULL.
  Task<Done> add_nulls(const Chunk& probe, Buffer<u8>& marks);

  const logical::Node& node_;
  const logical::Join& join_;
  Execution& execution_;
  BuildSide matching_;
  BuildSide any_row_;
  std::optional<BuildSide> null_rows_;
};

}  // namespace sluice::exec::join
