#pragma once

#include <fstream>
#include <string>

namespace sluice::io {

// Writes beside the target and renames at the end, so a failure leaves the old file whole.
// A device or a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  [[nodiscard]] std::ostream& stream() { return stream_; }
  void commit();

 private:
  void forget_temporary();

  std::string target_;
  std::string temporary_;  // Empty when there is nothing to rename.
  std::ofstream stream_;
};

// For a signal's handler that is about to end the process.
void remove_unfinished_files() noexcept;

// Throws if an `OutputFile` could not be made there. Leaves nothing behind.
void check_writable(const std::string& path);

// Throws an error that gives `errno` as the reason.
[[noreturn]] void fail_to_write(const std::string& place);

}  // namespace sluice::io
