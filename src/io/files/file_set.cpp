#include "io/files/file_set.h"

#include "io/context.h"
#include "io/files/common_schema.h"
#include "io/files/widen.h"
#include "io/textual/text_file.h"
#include "storage/encode/encode.h"
#include "text/utf8.h"
#include "types/text_cursor.h"

namespace sluice::io {
namespace {

std::optional<bool> take_flag(FileRequest& request, const std::string& name) {
  const auto option = request.options.extract(name);
  if (!option) return std::nullopt;
  const bool is_parquet = request.format == FileFormat::Parquet;
  const std::string_view function =
      is_parquet ? "read_parquet" : (request.format == FileFormat::Csv ? "read_csv" : "read_json");
  return textual::Argument{function, name, option.mapped()}.flag();
}

void give_notice(std::span<const FileSet::Member> members, u64 textual::TextFile::LeftOut::* kind,
                 std::string_view rest, const Workers& workers) {
  u64 rows = 0;
  std::vector<std::string_view> paths;
  for (const auto& [path, file] : members) {
    const auto* const text = dynamic_cast<const textual::TextFile*>(file.get());
    if (text == nullptr || text->left_out().*kind == 0) continue;
    rows += text->left_out().*kind;
    paths.push_back(path);
  }
  if (rows == 0) return;
  workers.notify(fmt::format("file \"{}\"{}: left out {} row{} {}", paths[0],
                             paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : "",
                             rows, rows == 1 ? "" : "s", rest));
}

PathColumn filename_column(std::span<const FileSet::Member> members) {
  Vector paths(TypeId::Text, members.size());
  for (size_t file = 0; file < members.size(); ++file) {
    if (text::find_invalid_utf8(members[file].path))
      fail(ErrorKind::File, "the option filename needs paths that are UTF-8");
    paths.values<std::string_view>()[file] = paths.store(members[file].path);
  }
  return {"filename", std::move(paths)};
}

}  // namespace

SetOptions take_set_options(FileRequest& request) {
  return {take_flag(request, "union_by_name").value_or(false),
          take_flag(request, "filename").value_or(false), take_flag(request, "hive_partitioning")};
}

FileSet::FileSet(std::vector<Member> members, const SetOptions& options,
                 std::vector<PathColumn> path_columns, Workers& workers)
    : members_(std::move(members)) {
  std::vector<textual::TextFile*> texts;
  for (const Member& member : members_) {
    if (auto* const text = dynamic_cast<textual::TextFile*>(member.file.get()))
      texts.push_back(text);
  }
  textual::TextFile::settle(texts);
  const bool are_records = texts.size() == members_.size() &&
                           std::ranges::all_of(texts, &textual::TextFile::has_optional_columns);
  CommonSchema common(options.pads_columns || are_records ? CommonSchema::Partial::Padded
                                                          : CommonSchema::Partial::Unusable);
  for (const Member& member : members_) {
    within("file", member.path, [&] {
      common.include(member.file->schema(), member.file->infers_types(), member.path);
    });
  }
  schema_ = common.finish();
  for (const Member& member : members_) places_.push_back(common.places_in(member.file->schema()));
  if (options.adds_filename) {
    if (std::ranges::any_of(schema_, [](const Field& field) {
          return equal_ignoring_case(field.name, "filename");
        }))
      fail(ErrorKind::Binding,
           "the option filename adds a column whose name the files have already");
    add_path_column(filename_column(members_));
  }
  for (PathColumn& column : path_columns) add_path_column(std::move(column));
  fields_ = std::make_unique<StructFields>(schema_);

  using LeftOut = textual::TextFile::LeftOut;
  give_notice(members_, &LeftOut::blank_rows,
              "of bare delimiters; skip_empty_rows = false reads them as NULLs", workers);
  give_notice(members_, &LeftOut::faulty_rows, "with errors, as ignore_errors asks", workers);
}

// It takes the place of a column of its name in the files.
void FileSet::add_path_column(PathColumn column) {
  const auto same = std::ranges::find_if(
      schema_, [&](const Field& field) { return equal_ignoring_case(field.name, column.name); });
  const auto place = static_cast<size_t>(same - schema_.begin());
  if (place == schema_.size()) schema_.push_back({std::move(column.name)});
  schema_[place] = {schema_[place].name, column.values.type()};
  by_path_[place] = std::move(column.values);
}

std::optional<size_t> FileSet::place_in(size_t file, size_t column) const {
  const StructField* const field = fields_->at(column);
  if (field == nullptr) return column < places_[file].size() ? places_[file][column] : std::nullopt;
  const DataFile& own = *members_[file].file;
  const std::optional<size_t> whole = place_in(file, field->column);
  if (own.fields() == nullptr || !whole || own.schema()[*whole].type != schema_[field->column].type)
    return std::nullopt;
  return own.fields()->column_of({*whole, field->path});
}

std::vector<size_t> FileSet::to_read(size_t file, std::span<const size_t> columns) const {
  if (fields_->is_empty()) return {columns.begin(), columns.end()};
  std::vector<size_t> read;
  for (const size_t column : columns) {
    const StructField* const field = fields_->at(column);
    const size_t own = field != nullptr && !place_in(file, column) ? field->column : column;
    if (std::ranges::count(read, own) == 0) read.push_back(own);
  }
  return read;
}

std::optional<Vector> FileSet::constant_of(size_t file, size_t column) const {
  if (const auto found = by_path_.find(column); found != by_path_.end())
    return found->second.slice(file, 1);
  if (fields_->at(column) != nullptr || place_in(file, column)) return std::nullopt;
  return Vector::nulls(schema_[column].type, 1);
}

Bounds FileSet::bounds(size_t file, size_t part, size_t column) const {
  if (const std::optional<Vector> value = constant_of(file, column))
    return value->valid(0) ? Bounds{value->repeat(0, 2), false} : Bounds{.may_hold_value = false};
  const auto& parted = dynamic_cast<const PartedFile&>(*members_[file].file);
  const std::optional<size_t> place = place_in(file, column);
  const bool is_alike = place && (fields_->at(column) != nullptr ||
                                  parted.schema()[*place].type == schema_[column].type);
  return is_alike ? parted.bounds(part, *place) : Bounds{};
}

std::vector<WantedColumn> FileSet::wanted_of(size_t file, std::span<const size_t> columns,
                                             const TextPredicates& predicates) const {
  std::vector<WantedColumn> wanted;
  for (const size_t column : to_read(file, columns)) {
    if (constant_of(file, column)) continue;
    wanted.push_back({*place_in(file, column), fields_->columns()[column].type});
    if (predicates.contains(column)) wanted.back().predicate = predicates.at(column).get();
  }
  return wanted;
}

// Adds the columns that the file does not hold, and widens those that it gave.
void FileSet::complete(Segment& segment, size_t file, std::span<const size_t> wanted,
                       Workers& workers) const {
  const std::vector<size_t> columns = to_read(file, wanted);
  for (size_t at = 0; at < columns.size(); ++at) {
    if (const std::optional<Vector> value = constant_of(file, columns[at])) {
      const bool is_null = !value->valid(0);
      segment.columns.insert(
          segment.columns.begin() + static_cast<std::ptrdiff_t>(at),
          encode_column(*value, Buffer<i32>(segment.rows, is_null ? -1 : 0), workers));
    }
    const Field& field = fields_->columns()[columns[at]];
    segment.columns[at] = within("column", field.name,
                                 [&] { return widen(segment.columns[at], field.type, workers); });
  }
  if (std::ranges::equal(columns, wanted)) return;
  const std::vector<ColumnPtr> read = std::exchange(segment.columns, {});
  const auto find = [&](size_t column) {
    return static_cast<size_t>(std::ranges::find(columns, column) - columns.begin());
  };
  for (const size_t column : wanted) {
    const StructField* const field = fields_->at(column);
    segment.columns.push_back(find(column) < read.size()
                                  ? read[find(column)]
                                  : encode_field(*read[find(field->column)], field->path, workers));
  }
}

std::vector<Segment> FileSet::read(size_t file, std::span<const size_t> columns, Workers& workers,
                                   Meter& meter) const {
  std::vector<Segment> segments =
      members_[file].file->read(wanted_of(file, columns), workers, meter);
  for (Segment& segment : segments) complete(segment, file, columns, workers);
  return segments;
}

std::vector<ByteRange> FileSet::ranges_of(size_t file, std::span<const size_t> parts,
                                          std::span<const size_t> columns) const {
  const auto* const parted = dynamic_cast<const PartedFile*>(members_[file].file.get());
  if (parted == nullptr || !parted->is_remote()) return {};
  return parted->ranges_of(parts, wanted_of(file, columns));
}

Segment FileSet::read_parts(size_t file, std::span<const size_t> parts,
                            std::span<const size_t> columns, const TextPredicates& predicates,
                            Workers& workers, Meter& meter) const {
  Segment segment = dynamic_cast<const PartedFile&>(*members_[file].file)
                        .read_parts(parts, wanted_of(file, columns, predicates), workers, meter);
  complete(segment, file, columns, workers);
  return segment;
}

}  // namespace sluice::io
