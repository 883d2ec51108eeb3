#include "cli/messages.h"

#include <iostream>

#include "base/memory_budget.h"

namespace sluice::cli {

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<u8>(text[at]);
    // U+0080 to U+009F, of which one starts an escape sequence as ESC [ does.
    const bool is_c1 = byte == 0xc2 && at + 1 < text.size() && static_cast<u8>(text[at + 1]) < 0xa0;
    const bool is_c0 = (byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f;
    result += is_c0 || is_c1 ? '?' : text[at];
    if (is_c1) ++at;
  }
  return result;
}

void print_error(const std::exception& error) {
  const bool has_no_words = dynamic_cast<const std::bad_alloc*>(&error) != nullptr &&
                            dynamic_cast<const OverMemoryLimit*>(&error) == nullptr;
  std::cerr << "error: " << (has_no_words ? "out of memory" : printable(error.what())) << '\n';
}

Options with_notices(Options options) {
  options.on_notice = [](std::string_view notice) {
    std::cerr << "notice: " << printable(notice) << '\n';
  };
  return options;
}

}  // namespace sluice::cli
