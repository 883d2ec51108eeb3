#pragma once

#include <list>
#include <memory>

#include "engine/join/lookups.h"
#include "io/io.h"
#include "table/catalog.h"

namespace sluice::engine {

// A connection's named tables, and the files that it has read lately with their loaded columns.
class Tables {
 public:
  explicit Tables(Workers& workers) : workers_(workers) {}

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  // Measures the columns' distributions now, so that no query waits for them.
  void store(const std::string& name, TablePtr table);
  // The table becomes a new one that shares the old segments, so a running query sees no change.
  void append(std::string_view name, const Schema& schema, std::vector<Segment> added);
  void store_view(const std::string& name, View view);
  void drop(std::string_view name);

  // The same table as last time, unless a file has changed.
  [[nodiscard]] TablePtr open_files(const FileRequest& request);
  // Forgets the columns read from files, once a stored table holds what was wanted of them.
  void close_files(const Table& table);

  [[nodiscard]] join::Lookups& lookups() { return lookups_; }

  // Whether the table has a name or was scanned before.
  [[nodiscard]] bool note_scan(const Table& table);

 private:
  struct OpenFiles {
    FileRequest request;
    std::shared_ptr<io::FileTable> table;
    bool scanned = false;
  };

  Workers& workers_;
  Catalog catalog_;
  join::Lookups lookups_;
  std::list<OpenFiles> files_;  // Most recently used first.
};

void measure_distributions(Table& table, Workers& workers);
// A load frees pieces that together are as large as the table, and glibc would keep them.
void return_freed_memory();

// The columns that queries can use.
[[nodiscard]] std::vector<size_t> supported_columns(const Schema& schema);

}  // namespace sluice::engine
