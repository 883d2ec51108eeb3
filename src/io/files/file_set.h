// Files of any formats as one table: which columns it has, and where each file keeps them.
#pragma once

#include <map>
#include <memory>

#include "io/data_file.h"
#include "io/io.h"

namespace sluice::io {

// The options that every reader takes.
struct SetOptions {
  bool pads_columns = false;
  bool adds_filename = false;
  std::optional<bool> hive_partitioning;
};
// Takes them out of the request.
[[nodiscard]] SetOptions take_set_options(FileRequest& request);

// A column that each file's path gives.
struct PathColumn {
  std::string name;
  Vector values;  // One for each file.
};

class FileSet {
 public:
  struct Member {
    std::string path;
    std::unique_ptr<DataFile> file;
  };

  // Settles the types of text files, and gives notice of any rows that they leave out.
  FileSet(std::vector<Member> members, const SetOptions& options,
          std::vector<PathColumn> path_columns, Workers& workers);

  FileSet(const FileSet&) = delete;
  FileSet& operator=(const FileSet&) = delete;
  ~FileSet() = default;

  // Below, a column may also be one of its `StructFields`.
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::span<const Member> members() const { return members_; }

  // Of a part of a `PartedFile`.
  [[nodiscard]] Bounds bounds(size_t file, size_t part, size_t column) const;
  // Segments with just these columns, in this order and the table's types.
  [[nodiscard]] std::vector<Segment> read(size_t file, std::span<const size_t> columns,
                                          Workers& workers, Meter& meter) const;
  [[nodiscard]] Segment read_parts(size_t file, std::span<const size_t> parts,
                                   std::span<const size_t> columns,
                                   const TextPredicates& predicates, Workers& workers,
                                   Meter& meter) const;
  // What reading those parts needs, if the file is remote.
  [[nodiscard]] std::vector<ByteRange> ranges_of(size_t file, std::span<const size_t> parts,
                                                 std::span<const size_t> columns) const;

 private:
  void add_path_column(PathColumn column);
  // Where the file has it. Nothing for a field that it can give only with the rest of its struct.
  [[nodiscard]] std::optional<size_t> place_in(size_t file, size_t column) const;
  // Each once, with a struct in place of such a field.
  [[nodiscard]] std::vector<size_t> to_read(size_t file, std::span<const size_t> columns) const;
  // The one value that a file has in a column which it does not hold.
  [[nodiscard]] std::optional<Vector> constant_of(size_t file, size_t column) const;
  [[nodiscard]] std::vector<WantedColumn> wanted_of(size_t file, std::span<const size_t> columns,
                                                    const TextPredicates& predicates = {}) const;
  void complete(Segment& segment, size_t file, std::span<const size_t> wanted,
                Workers& workers) const;

  std::vector<Member> members_;
  std::vector<std::vector<std::optional<size_t>>> places_;  // By file, then by column.
  Schema schema_;
  std::unique_ptr<const StructFields> fields_;
  std::map<size_t, Vector> by_path_;
};

}  // namespace sluice::io
