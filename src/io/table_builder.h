// Makes a table of what a host has in memory, as it arrives.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "io/bytes.h"
#include "io/files/file_set.h"
#include "sluice/arrow_abi.h"

namespace sluice::io {

// Arrow data stays the caller's. All additions must have the same columns, but for neighbouring
// texts, which make one set of files.
class TableBuilder {
 public:
  explicit TableBuilder(Workers& workers) : workers_(workers) {}

  void add_arrow(const ArrowSchema& schema, std::span<const ArrowArray* const> batches);
  // CSV or JSON. The request has one pattern, which names it.
  void add_text(Bytes text, FileRequest request);
  // Of a table that is held in memory.
  void add_table(Table& table);

  [[nodiscard]] TablePtr finish() &&;

 private:
  void add(const Schema& schema, std::vector<Segment> segments);
  void read_texts();

  Workers& workers_;
  std::optional<Schema> schema_;
  std::vector<Segment> pieces_;
  std::vector<FileSet::Member> texts_;  // Inspected, but their types rest on those to come too.
  SetOptions text_options_;
};

}  // namespace sluice::io
