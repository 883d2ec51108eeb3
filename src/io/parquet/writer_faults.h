#pragma once

#include <string_view>

namespace sluice::io::parquet {

// What the program that wrote a file is known to get wrong.
struct WriterFaults {
  // A chunk's size leaves out the header of its dictionary.
  bool understates_chunks = false;
  // A page of version 2 is compressed even if it says otherwise.
  bool hides_compression = false;
  // The statistics of any column may cover only some of its pages, or be the first and last
  // of its categories in their own order.
  bool misstates_all = false;
  // Those of text that came from a dictionary may miss values and NULLs.
  bool misstates_text = false;
  // Numbers that are stored as bytes, decimals and half floats, may have been compared as text.
  bool misorders_bytes = false;
  // Unsigned integers that fill their stored type may have been compared as signed.
  bool misorders_unsigned = false;
  // A chunk's NULLs may be counted once for each of its pages.
  bool overcounts_nulls = false;
};

// From the footer's `created_by`, such as "parquet-mr version 1.8.1 (build 4aba4d)".
[[nodiscard]] WriterFaults faults_of(std::string_view writer);

}  // namespace sluice::io::parquet
