#include "exec/tables.h"

#include <algorithm>

#include "base/error.h"
#include "base/recycler.h"
#include "exec/scan/segment_source.h"

namespace sluice::exec {
namespace {

// Each segment costs a query some planning, so small ones at the end join as the digits of a binary
// counter carry. A row is then copied a few times at most, and a large segment never.
void concatenate_small_tail(std::vector<Segment>& segments, Workers& workers) {
  constexpr u32 kLargestJoined = 1 << 20;
  auto first = segments.end() - 1;
  u32 rows = first->rows;
  while (first != segments.begin() && (first - 1)->rows <= std::max(rows, kRowGroupRows) &&
         rows + (first - 1)->rows <= kLargestJoined)
    rows += (--first)->rows;
  if (first + 1 == segments.end()) return;
  *first = concatenate_segments({first, segments.end()}, workers).front();
  segments.erase(first + 1, segments.end());
}

}  // namespace

std::vector<size_t> supported_columns(const Schema& schema) {
  std::vector<size_t> columns;
  for (size_t column = 0; column < schema.size(); ++column) {
    if (schema[column].unsupported.empty()) columns.push_back(column);
  }
  return columns;
}

void measure_distributions(Table& table, Workers& workers) {
  for (const Segment& segment : table.scan({}, workers)) {
    for (const ColumnPtr& column : segment.columns) {
      if (column) std::ignore = column->distribution(workers);
    }
  }
}

void Tables::begin_change() {
  workers_.throw_if_cancelled();
  note_change();
}

void Tables::store(const std::string& name, TablePtr table) {
  require_few_columns(table->schema().size());
  measure_distributions(*table, workers_);
  begin_change();
  catalog_.put(name, std::move(table));
  layouts_.forget_unreachable();
  recycler::return_freed_memory();
}

void Tables::append(std::string_view name, const Schema& schema, std::vector<Segment> added) {
  const TablePtr old = catalog_.find(name);
  if (!old || !std::ranges::equal(old->schema(), schema, {}, &Field::type, &Field::type))
    fail(ErrorKind::Binding, "table \"{}\" was replaced while rows were being added to it", name);
  std::vector<Segment> segments = old->scan({}, workers_);
  for (Segment& segment : added) {
    segments.push_back(std::move(segment));
    concatenate_small_tail(segments, workers_);
  }
  TablePtr table = make_table(old->schema(), std::move(segments));
  measure_distributions(*table, workers_);
  begin_change();
  catalog_.replace(name, std::move(table));
  layouts_.forget_unreachable();
}

void Tables::replace(std::string_view name, const Table& old, TablePtr table,
                     const std::string& new_name) {
  if (catalog_.find(name).get() != &old)
    fail(ErrorKind::Binding, "table \"{}\" was replaced while it was being changed", name);
  measure_distributions(*table, workers_);
  begin_change();
  if (new_name.empty()) {
    catalog_.replace(name, std::move(table));
  } else {
    catalog_.erase(name);
    catalog_.put(new_name, std::move(table));
  }
  layouts_.forget_unreachable();
}

void Tables::store_view(const std::string& name, View view) {
  begin_change();
  catalog_.put_view(name, std::move(view));
}

void Tables::drop(std::string_view name) {
  begin_change();
  catalog_.erase(name);
  layouts_.forget_unreachable();
  recycler::return_freed_memory();
}

void Tables::create_schema(const std::string& name) {
  begin_change();
  catalog_.put_schema(name);
}

void Tables::name_type(std::string_view name, std::optional<Type> type) {
  begin_change();
  catalog_.name_type(name, type);
}

void Tables::drop_schema(std::string_view name) {
  begin_change();
  catalog_.erase_schema(name);
  layouts_.forget_unreachable();
  recycler::return_freed_memory();
}

void Tables::adopt(Catalog catalog) {
  begin_change();
  catalog_ = std::move(catalog);
  recycler::return_freed_memory();
}

TablePtr Tables::open_files(const FileRequest& request) {
  constexpr size_t kKeptFiles = 8;
  if (workers_.budget().used() > workers_.budget().limit() / 2) {
    files_.remove_if([](const OpenFiles& files) { return files.table->can_be_read_again(); });
    layouts_.forget_unreachable();
  }
  const auto found = std::ranges::find(files_, request, &OpenFiles::request);
  if (found != files_.end() && found->table->is_current()) {
    files_.splice(files_.begin(), files_, found);
  } else {
    if (found != files_.end()) files_.erase(found);
    files_.push_front({request, io::open_files(request, workers_)});
    if (files_.size() > kKeptFiles) files_.pop_back();
  }
  return files_.front().table;
}

void Tables::close_files(const Table& table) {
  files_.remove_if([&](const OpenFiles& files) { return files.table.get() == &table; });
}

void Tables::unload_files() {
  for (const OpenFiles& files : files_) files.table->unload();
  layouts_ = {};
  recycler::return_freed_memory();
}

Tables::OpenFiles* Tables::find_open(const Table& table) {
  const auto open = std::ranges::find(
      files_, &table, [](const OpenFiles& each) -> const Table* { return each.table.get(); });
  return open == files_.end() ? nullptr : &*open;
}

bool Tables::note_scan(const Table& table) {
  if (OpenFiles* const open = find_open(table)) return std::exchange(open->scanned, true);
  // No later statement will find it, so its columns are not worth loading whole.
  return dynamic_cast<const io::FileTable*>(&table) == nullptr;
}

double Tables::reread_share(const Table& files, std::span<const size_t> columns) {
  OpenFiles* const open = find_open(files);
  if (open == nullptr) return 0;
  double least = 1;
  for (const size_t column : columns) least = std::min(least, open->reread_shares[column]);
  return least;
}

void Tables::note_reread(const Table& files, std::span<const size_t> columns, double share) {
  OpenFiles* const open = find_open(files);
  if (open == nullptr) return;
  for (const size_t column : columns) open->reread_shares[column] += share;
}

void Tables::forget_scans(const Table& table) {
  if (OpenFiles* const open = find_open(table)) open->scanned = false;
}

// The bound from the files' sizes is several times too high, so where it says no, a sample decides.
bool Tables::has_room_to_keep(const io::FileTable& files, std::span<const size_t> columns) {
  // Whole columns would fetch the row groups that a filter rules out.
  if (files.is_remote()) return false;
  const u64 room = workers_.budget().limit() / 4;
  if (most_decoded_bytes(files, columns) <= room) return true;
  OpenFiles* const open = find_open(files);
  if (open == nullptr) return false;
  u64 bytes = 0;
  for (const size_t column : columns) {
    if (!open->loaded_bytes.contains(column))
      open->loaded_bytes.emplace(column, estimate_loaded_bytes(files, column, workers_));
    bytes += open->loaded_bytes.at(column);
  }
  return bytes <= room;
}

}  // namespace sluice::exec
