#pragma once

#include <fstream>
#include <string>
#include <string_view>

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
  // Whether what it is given cannot be taken back.
  [[nodiscard]] bool is_direct() const { return temporary_.empty(); }
  // Finishes the writing, and frees the descriptor. `commit` does that too.
  void close();
  void commit();

 private:
  // Fails once the statement is cancelled, and every writer stops at a failed stream.
  class File final : public std::filebuf {
   public:
    // The `errno` of the first write that failed, or 0.
    [[nodiscard]] int reason() const { return reason_; }

   private:
    std::streamsize xsputn(const char* bytes, std::streamsize count) override;

    int reason_ = 0;
  };

  void forget_temporary();

  std::string target_;
  std::string temporary_;  // Empty when there is nothing to rename.
  File file_;
  std::ostream stream_{&file_};
};

// Whether an `OutputFile` writes under a name like this. A process that is killed leaves it behind.
[[nodiscard]] bool is_unfinished_file(std::string_view name);

// For a signal's handler that is about to end the process.
void remove_unfinished_files() noexcept;

// Throws if an `OutputFile` could not be made there. Leaves nothing behind.
void check_writable(const std::string& path);

// Throws an error that gives `errno` as the reason.
[[noreturn]] void fail_to_write(const std::string& place);

}  // namespace sluice::io
