#pragma once

#include <functional>
#include <optional>

#include "cli/arguments.h"
#include "cli/progress_bar.h"
#include "io/write/output_file.h"

namespace sluice::cli {

// A connection, and where its results and errors go.
class Session {
 public:
  explicit Session(const Arguments& arguments);

  [[nodiscard]] Connection& connection() { return connection_; }
  // Prints each statement's result as it ends.
  void run(std::string_view statements);
  void print(const Result& result);
  void set_timer(bool on) { timer_ = on; }
  // Runs `body`. If it throws, prints the error and returns false.
  bool attempt(const std::function<void()>& body);
  // Puts the output file in place, if any result was written to it.
  void finish();

 private:
  [[nodiscard]] Options with_progress(Options options);
  void write(const Result& result);

  const Arguments& arguments_;
  bool timer_;
  ProgressBar progress_;
  std::optional<io::OutputFile> file_;
  bool written_ = false;
  Connection connection_;
};

}  // namespace sluice::cli
