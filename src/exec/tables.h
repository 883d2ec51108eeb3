#pragma once

#include <list>
#include <map>
#include <memory>

#include "exec/join/layouts.h"
#include "io/io.h"
#include "storage/catalog.h"

namespace sluice::exec {

// A connection's named tables, and the files that it has read lately with their loaded columns.
class Tables {
 public:
  explicit Tables(Workers& workers) : workers_(workers) {}

  [[nodiscard]] const Catalog& catalog() const { return catalog_; }
  // Measures the columns' distributions now, so that no query waits for them.
  void store(const std::string& name, TablePtr table);
  // The table becomes a new one that shares the old segments, so a running query sees no change.
  void append(std::string_view name, const Schema& schema, std::vector<Segment> added);
  // Puts a changed table in the place of `old`, under `new_name` unless that is empty.
  void replace(std::string_view name, const Table& old, TablePtr table,
               const std::string& new_name);
  void store_view(const std::string& name, View view);
  void drop(std::string_view name);
  void create_schema(const std::string& name);
  void drop_schema(std::string_view name);
  void name_type(std::string_view name, std::optional<Type> type);
  // Takes a copy of its catalogue that has gained tables, whose distributions are measured.
  void adopt(Catalog catalog);

  // How many changes were made to tables, views and files. Past one, a statement is not cancelled.
  [[nodiscard]] u64 changes() const { return changes_; }
  void note_change() { ++changes_; }

  // The same table as last time, unless a file has changed.
  [[nodiscard]] TablePtr open_files(const FileRequest& request);
  // Forgets the columns read from files, once a stored table holds what was wanted of them.
  void close_files(const Table& table);

  // Frees the columns that files keep, and what follows from them.
  void unload_files();

  [[nodiscard]] join::Layouts& layouts() { return layouts_; }

  // Whether the table has a name or was scanned before.
  [[nodiscard]] bool note_scan(const Table& table);
  // The shares of the files' rows that repeated scans have read, in total, for the least read of
  // these columns.
  [[nodiscard]] double reread_share(const Table& files, std::span<const size_t> columns);
  void note_reread(const Table& files, std::span<const size_t> columns, double share);
  // Its next scan counts as its first, and so streams.
  void forget_scans(const Table& table);
  // Whether these columns, loaded whole, would leave most of the memory limit to queries.
  [[nodiscard]] bool has_room_to_keep(const io::FileTable& files, std::span<const size_t> columns);

 private:
  struct OpenFiles {
    FileRequest request;
    std::shared_ptr<io::FileTable> table;
    bool scanned = false;
    std::map<size_t, u64> loaded_bytes;  // Estimates, by column.
    std::map<size_t, double> reread_shares;
  };

  [[nodiscard]] OpenFiles* find_open(const Table& table);

  // The last moment at which a statement can be cancelled.
  void begin_change();

  Workers& workers_;
  Catalog catalog_;
  join::Layouts layouts_;
  std::list<OpenFiles> files_;  // Most recently used first.
  u64 changes_ = 0;
};

void measure_distributions(Table& table, Workers& workers);

// The columns that queries can use.
[[nodiscard]] std::vector<size_t> supported_columns(const Schema& schema);

}  // namespace sluice::exec
