#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "sluice/sluice.h"

namespace sluice {

// Three files of 40,000 rows, so three segments, whose ranges and dictionaries differ. Row `id`
// has k = id % 7, an `x` in quarters, a `wide` of many bits and an `s` that names its file.
class Files {
 public:
  Files() {
    std::filesystem::create_directories(folder_);
    for (int file = 0; file < 3; ++file) {
      std::ofstream out(folder_ / fmt::format("{}.csv", file));
      out << "id,k,x,wide,s\n";
      for (long long id = file * 40'000; id < (file + 1) * 40'000; ++id) {
        out << id << ',' << id % 7 << ',' << id % 100 * 25 << "e-2," << id * id << ',';
        out << (id % 10 == 0 ? "" : id % 2 == 0 ? "all" : fmt::format("file{}", file)) << '\n';
      }
    }
  }
  Files(const Files&) = delete;
  Files& operator=(const Files&) = delete;
  ~Files() { std::filesystem::remove_all(folder_); }

  [[nodiscard]] std::string glob() const { return "'" + (folder_ / "*.csv").string() + "'"; }

 private:
  std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / fmt::format("sluice-engine-{}", getpid());
};

// The SQL with those files in place of its "@".
inline std::string over_files(std::string sql) {
  static const Files kFiles;
  return sql.replace(sql.find('@'), 1, kFiles.glob());
}

// The rows as CSV without a header, with a space after each.
inline std::string rows_of(const Result& result) {
  std::ostringstream out;
  result.write(Format::Csv, out);
  std::string rows = out.str().substr(out.str().find('\n') + 1);
  std::ranges::replace(rows, '\n', ' ');
  return rows;
}

}  // namespace sluice
