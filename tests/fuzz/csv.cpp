// The first byte chooses the options, and the rest is the file.
#include "read_twice.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const std::vector<sluice::io::textual::Arguments> kChoices = {
      {},
      {{"header", "false"}, {"skip", "1"}, {"skip_footer", "1"}},
      {{"quote", "'"}, {"escape", "\\"}, {"delim", " "}},
      {{"comment", "#"}, {"nullstr", "NA"}, {"skip_empty_rows", "true"}},
      {{"decimal_separator", ","}, {"thousands", " "}, {"quote", ""}},
      {{"dateformat", "%d/%m/%y"}, {"timestampformat", "%b %d %Y %I %p%z"}},
      {{"encoding", "windows-1252"}, {"thousands", ""}},
      {{"null_padding", "true"}, {"date_order", "ymd"}},
      {{"ignore_errors", "true"}, {"types", R"(["DOUBLE"])"}},
      {{"all_varchar", "true"}, {"header", "true"}},
  };
  if (size == 0) return 0;
  sluice::io::read_twice(sluice::io::csv::open, {data + 1, size - 1},
                         kChoices[static_cast<sluice::u8>(data[0]) % kChoices.size()]);
  return 0;
}
