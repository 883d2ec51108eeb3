#include "cli/statement_buffer.h"

#include <utility>

namespace sluice::cli {
namespace {

bool is_blank(char byte) { return byte == ' ' || byte == '\t' || byte == '\r'; }

}  // namespace

std::vector<std::string> StatementBuffer::add_line(std::string_view line) {
  std::vector<std::string> statements;
  while (!line.empty()) {
    if (line.front() == ';' && quote_ == 0 && comment_depth_ == 0) {
      if (has_code_) statements.push_back(take());
      line.remove_prefix(1);
      continue;
    }
    const std::size_t length = step(line);
    // Leading blanks are left out, so an error's line counts from the statement's own first.
    if (!text_.empty() || !is_blank(line.front())) text_ += line.substr(0, length);
    line.remove_prefix(length);
  }
  if (!text_.empty()) text_ += '\n';
  return statements;
}

bool StatementBuffer::is_command(std::string_view line) const {
  return !is_open() && line.starts_with('.');
}

std::string StatementBuffer::take() { return std::exchange(*this, {}).text_; }

// A doubled quote needs no case of its own: it closes the string and opens another.
std::size_t StatementBuffer::step(std::string_view rest) {
  const char first = rest.front();
  if (quote_ != 0) {
    if (first == quote_) quote_ = 0;
    return 1;
  }
  if (rest.starts_with("/*") || (comment_depth_ > 0 && rest.starts_with("*/"))) {
    comment_depth_ += first == '/' ? 1 : -1;
    return 2;
  }
  if (comment_depth_ > 0) return 1;
  if (rest.starts_with("--")) return rest.size();
  if (first == '\'' || first == '"') quote_ = first;
  has_code_ |= !is_blank(first);
  return 1;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; start <= text.size(); start += lines.back().size() + 1)
    lines.push_back(text.substr(start, text.find('\n', start) - start));
  return lines;
}

bool leaves_statement_open(std::string_view text) {
  StatementBuffer buffer;
  for (const std::string_view line : lines_of(text)) {
    if (!buffer.is_command(line)) buffer.add_line(line);
  }
  return buffer.is_open();
}

}  // namespace sluice::cli
