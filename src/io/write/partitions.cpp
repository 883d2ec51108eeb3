#include "io/write/partitions.h"

#include <filesystem>
#include <list>
#include <map>

#include "base/error.h"
#include "io/write/output_file.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace sluice::io {
namespace {

constexpr std::string_view kNullFolder = "__HIVE_DEFAULT_PARTITION__";

// As in a URL. Text that would pass for NULL has its first letter escaped too.
void append_escaped(std::string& out, std::string_view text) {
  bool is_escaped = text == kNullFolder || equal_ignoring_case(text, "null");
  for (const char byte : text) {
    const bool is_plain = is_digit(byte) || (to_lower(byte) >= 'a' && to_lower(byte) <= 'z') ||
                          std::string_view("_-~.").find(byte) != std::string_view::npos;
    out += std::exchange(is_escaped, false) || !is_plain
               ? fmt::format("%{:02X}", static_cast<u8>(byte))
               : std::string(1, byte);
  }
}

std::map<std::string, Rows> rows_by_folder(const Rows& rows, std::span<const size_t> keys,
                                           Workers& workers) {
  Schema schema;
  std::vector<size_t> kept;
  for (size_t column = 0; column < rows.schema.size(); ++column) {
    if (std::ranges::count(keys, column) != 0) continue;
    kept.push_back(column);
    schema.push_back(rows.schema[column]);
  }
  std::map<std::string, Rows> all;
  for (const Batch& batch : rows.batches) {
    workers.throw_if_cancelled();
    std::map<std::string, Buffer<u32>> chosen;
    for (u32 row = 0; row < batch.rows; ++row) {
      std::string folder;
      for (const size_t key : keys) {
        append_escaped(folder, rows.schema[key].name);
        folder += '=';
        const Vector& values = batch.columns[key];
        values.valid(row) ? append_escaped(folder, to_text(values, row))
                          : static_cast<void>(folder += kNullFolder);
        folder += '/';
      }
      chosen[folder].push_back(row);
    }
    for (const auto& [folder, own] : chosen) {
      Batch& part = all.try_emplace(folder, Rows{schema})
                        .first->second.batches.emplace_back(Batch{own.size()});
      for (const size_t column : kept) part.columns.push_back(batch.columns[column].take(own));
    }
  }
  return all;
}

// Those that it has made are removed again, unless they have come to hold something.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders() {
    std::error_code ignored;
    for (const std::filesystem::path& folder : made_) std::filesystem::remove(folder, ignored);
  }

  void make(const std::filesystem::path& folder) {
    std::error_code error;
    if (folder.empty() || std::filesystem::is_directory(folder, error)) return;
    make(folder.parent_path());
    if (std::filesystem::create_directory(folder, error)) made_.push_front(folder);
    if (error)
      fail(ErrorKind::File, "cannot make the folder \"{}\": {}", folder.string(), error.message());
  }
  void keep() { made_.clear(); }

 private:
  std::list<std::filesystem::path> made_;
};

}  // namespace

void write_partitions(const std::string& folder, const Rows& rows, const Partitioning& partitioning,
                      const RowWriter& write, Workers& workers) {
  NewFolders folders;
  folders.make(folder);
  if (std::error_code error;
      !partitioning.may_overwrite && !std::filesystem::is_empty(folder, error))
    fail(ErrorKind::File,
         "the folder \"{}\" is not empty; with OVERWRITE_OR_IGNORE, COPY replaces the files that "
         "it writes and leaves the others",
         folder);
  std::list<OutputFile> files;
  for (auto& [own, part] : rows_by_folder(rows, partitioning.keys, workers)) {
    const std::filesystem::path place = std::filesystem::path(folder) / own;
    folders.make(place);
    OutputFile& file = files.emplace_back((place / partitioning.file_name).string());
    write(std::make_shared<Rows>(std::move(part)), file.stream());
    workers.throw_if_cancelled();
    file.close();
  }
  for (OutputFile& file : files) file.commit();
  folders.keep();
}

}  // namespace sluice::io
