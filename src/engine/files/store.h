#pragma once

#include "engine/engine.h"
#include "io/write/export_names.h"

namespace sluice::engine {

// An export that is under way. Until it is committed, the folder's earlier one stays whole.
class ExportTarget {
 public:
  ExportTarget() = default;
  ExportTarget(const ExportTarget&) = delete;
  ExportTarget& operator=(const ExportTarget&) = delete;
  virtual ~ExportTarget() = default;

  [[nodiscard]] virtual io::ExportFile add_file(const std::string& table) = 0;
  virtual Task<Done> commit(io::ExportScripts scripts) = 0;
};

// Where COPY, EXPORT and IMPORT keep files: on a disk, or in a browser's private file system.
class FileStore {
 public:
  FileStore() = default;
  FileStore(const FileStore&) = delete;
  FileStore& operator=(const FileStore&) = delete;
  virtual ~FileStore() = default;

  // Replaces the file, unless that fails or is cancelled. The result is the number of rows.
  virtual Task<Result::Data> copy_to(sql::CopyTo copy, Session& session) = 0;
  [[nodiscard]] virtual std::unique_ptr<ExportTarget> begin_export(const std::string& folder) = 0;
  // The folder becomes what a FROM clause calls it.
  virtual Task<io::ExportScripts> read_export(std::string& folder) = 0;
};

[[nodiscard]] FileStore& disk_store();

}  // namespace sluice::engine
