#include "engine/tables.h"

#include <algorithm>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace sluice::engine {
void return_freed_memory() {
  recycler::release_all();
#ifdef __GLIBC__
  malloc_trim(0);
#endif
}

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

void Tables::store(const std::string& name, TablePtr table) {
  measure_distributions(*table, workers_);
  catalog_.put(name, std::move(table));
  lookups_.forget_unreachable();
  return_freed_memory();
}

void Tables::store_view(const std::string& name, View view) {
  catalog_.put_view(name, std::move(view));
}

void Tables::drop(std::string_view name) {
  catalog_.erase(name);
  lookups_.forget_unreachable();
  return_freed_memory();
}

TablePtr Tables::open_files(const FileRequest& request) {
  constexpr size_t kKeptFiles = 8;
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

bool Tables::note_scan(const Table& table) {
  for (OpenFiles& files : files_) {
    if (files.table.get() == &table) return std::exchange(files.scanned, true);
  }
  return true;
}

}  // namespace sluice::engine
