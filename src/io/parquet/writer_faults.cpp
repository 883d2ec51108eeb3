#include "io/parquet/writer_faults.h"

#include <array>
#include <charconv>

namespace sluice::io::parquet {
namespace {

using Version = std::array<int, 3>;

// Numbers that are missing are zero, so a writer that gives none counts as old.
Version version_in(std::string_view writer) {
  constexpr std::string_view kMark = " version ";
  Version version{};
  const size_t mark = writer.find(kMark);
  if (mark == std::string_view::npos) return version;
  const char* next = writer.data() + mark + kMark.size();
  const char* const end = writer.data() + writer.size();
  for (int& number : version) {
    next = std::from_chars(next, end, number).ptr;
    if (next == end || *next != '.') break;
    ++next;
  }
  return version;
}

}  // namespace

WriterFaults faults_of(std::string_view writer) {
  const std::string_view name = writer.substr(0, writer.find(' '));
  const Version version = version_in(writer);
  const auto is_before = [&](std::string_view program, Version fixed) {
    return name == program && version < fixed;
  };
  // Before version 4, Arrow wrote under this name and with numbers of its own.
  const bool is_early_arrow = name == "parquet-cpp";
  // It gives no version by which to tell the releases that were mended.
  const bool is_polars = name == "Polars";
  return {.understates_chunks = is_before("parquet-mr", {1, 2, 9}),
          .hides_compression = is_before("parquet-cpp", {2}),
          .misstates_all = name == "Arrow2" || name == "fastparquet-python",
          .misstates_text = is_early_arrow || is_before("parquet-cpp-arrow", {12}),
          .misorders_bytes = is_polars || is_early_arrow || is_before("parquet-cpp-arrow", {4}),
          .misorders_unsigned = is_polars,
          .overcounts_nulls = is_polars};
}

}  // namespace sluice::io::parquet
