// The folder of EXPORT DATABASE: schema.sql, load.sql, and a file of rows for each table.
//
// An export is written into `.sluice-next/`, and its rows have names that no other export has. So
// the earlier one stays whole until the scripts are replaced, which is the last step:
//
//   move the rows in -> remove load.sql -> move schema.sql in -> move load.sql in
//
// The middle two are left out if the schema is the same. A process that is killed without load.sql
// has left the rest in `.sluice-next/`, where an import finds it. `.sluice-files` lists the files
// that exports have made, and no others are ever removed.
#pragma once

#include <string>
#include <vector>

#include "io/write/export_names.h"

namespace sluice::io {

// The folder may be a URL.
[[nodiscard]] ExportScripts read_export(const std::string& folder);

class ExportFolder {
 public:
  // Makes the folder if need be, and locks it against other exports.
  explicit ExportFolder(std::string path);
  ExportFolder(const ExportFolder&) = delete;
  ExportFolder& operator=(const ExportFolder&) = delete;
  // Removes the rows of whichever export is not in place.
  ~ExportFolder();

  [[nodiscard]] ExportFile add_file(const std::string& table);
  void commit(const ExportScripts& scripts);

 private:
  void finish_commit() const;
  void remove_leftovers() const;

  std::string path_;
  std::string next_;
  unsigned mark_;
  int lock_ = -1;
  std::vector<std::string> names_;
};

}  // namespace sluice::io
