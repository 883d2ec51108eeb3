#pragma once

#include "io/data_file.h"
#include "io/textual/chunks.h"
#include "io/textual/inference.h"
#include "io/textual/options.h"

namespace sluice::io::textual {

// It is read in two parallel passes. Opening inspects every row, so that types rest on all the
// values and a malformed row fails every query. Reading then converts only the wanted columns.
// Rows that are appended meanwhile are not seen, and any other change is an error.
class TextFile : public PartedFile {
 public:
  // Gives their columns types, which comes before any other use. Columns match by name.
  static void settle(std::span<TextFile* const> files);

  [[nodiscard]] const Schema& schema() const final { return schema_; }
  [[nodiscard]] bool infers_types() const final { return true; }
  [[nodiscard]] std::span<const Part> parts() const final { return parts_; }
  Segment read_parts(std::span<const size_t> parts, std::span<const WantedColumn> columns,
                     Workers& workers, Meter& meter) const final;

  // Reads it again, and throws unless it still starts with what was inspected.
  void require_intact(Workers& workers) const;

  struct LeftOut {
    u64 blank_rows = 0;
    u64 faulty_rows = 0;
  };
  [[nodiscard]] const LeftOut& left_out() const { return left_out_; }
  // Whether a key that a file lacks is NULL, as one that a record lacks is.
  [[nodiscard]] virtual bool has_optional_columns() const { return false; }

 protected:
  explicit TextFile(Source utf8) : source_(std::move(utf8)) {}

  void set_contents(std::vector<InspectedColumn> columns, const std::vector<Chunk>& chunks,
                    u64 blank_rows);
  [[nodiscard]] Excerpt read_excerpt(const Chunk& chunk) const;

  Source source_;
  std::vector<Reading> readings_;

 private:
  [[nodiscard]] virtual const Options& options() const = 0;
  // Sets every row of `values`, which have the columns' types. The chunk starts the text. Returns
  // the rows that it found, and stops before they would be too many.
  virtual size_t read_chunk(std::string_view text, const Chunk& chunk,
                            std::span<const WantedColumn> columns,
                            std::span<Vector> values) const = 0;

  std::vector<InspectedColumn> columns_;
  Schema schema_;
  std::vector<Chunk> chunks_;
  std::vector<Part> parts_;  // One for each chunk.
  LeftOut left_out_;
};

}  // namespace sluice::io::textual
