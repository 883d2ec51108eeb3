#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace sluice::cli {

// Gathers lines into statements, each ended by a `;` outside quotes and comments.
class StatementBuffer {
 public:
  // Returns the statements that this line completes.
  std::vector<std::string> add_line(std::string_view line);
  // Whether a statement or a comment has begun and not ended.
  [[nodiscard]] bool is_open() const { return has_code_ || comment_depth_ > 0; }
  // Whether this line, if it came next, would be one of the shell's own commands, such as `.quit`.
  [[nodiscard]] bool is_command(std::string_view line) const;
  // Removes and returns what has been gathered.
  std::string take();

 private:
  // The length of the token at the start of `rest`, which is not a statement's end.
  std::size_t step(std::string_view rest);

  std::string text_;
  bool has_code_ = false;
  char quote_ = 0;
  int comment_depth_ = 0;
};

// Without their line feeds. There is at least one.
[[nodiscard]] std::vector<std::string_view> lines_of(std::string_view text);
[[nodiscard]] bool leaves_statement_open(std::string_view text);

}  // namespace sluice::cli
