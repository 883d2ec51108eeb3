#pragma once

#include "io/bytes.h"
#include "io/data_file.h"
#include "io/textual/chunks.h"
#include "io/textual/reading.h"

namespace sluice::io::textual {

// It is read in two parallel passes. Opening surveys every row, so that types rest on all the
// values and a malformed row fails every query. Reading then converts only the wanted columns.
class TextFile : public PartedFile {
 public:
  [[nodiscard]] const Schema& schema() const final { return schema_; }
  [[nodiscard]] bool infers_types() const final { return true; }
  [[nodiscard]] std::span<const Part> parts() const final { return parts_; }
  Segment read_parts(std::span<const size_t> parts, std::span<const WantedColumn> columns,
                     Workers& workers, Meter& meter) const final;

 protected:
  explicit TextFile(Bytes utf8) : bytes_(std::move(utf8)) {}

  [[nodiscard]] std::string_view text() const { return bytes_.view; }
  // The same crew, which now gives up the memory of text that it has surveyed.
  [[nodiscard]] Crew releasing(Crew crew) const;
  void set_contents(Schema schema, std::vector<Chunk> chunks);

 private:
  void release(const Chunk& chunk) const;
  // Sets every row of `values`, which have the columns' types. Returns the rows that it found,
  // and stops before they would be too many.
  virtual size_t read_chunk(const Chunk& chunk, std::span<const WantedColumn> columns,
                            std::span<Vector> values) const = 0;

  Bytes bytes_;
  Schema schema_;
  std::vector<Chunk> chunks_;
  std::vector<Part> parts_;  // One for each chunk.
};

}  // namespace sluice::io::textual
