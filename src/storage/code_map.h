#pragma once

#include "base/workers.h"
#include "storage/encoding.h"

namespace sluice {

// Takes the codes of one encoding to those that equal values have in another. Both are of text, of
// one type of float, or of integers with one meaning.
class CodeMap {
 public:
  // Codes from `low` to `low + span` only gain `offset`, and no others have an equal.
  struct Shift {
    u64 low = 0;
    u64 span = 0;
    u64 offset = 0;
  };
  [[nodiscard]] static std::optional<Shift> shift_between(const Encoding& from, const Encoding& to);

  // Both encodings must outlive it.
  static Task<CodeMap> between(const Encoding& from, const Encoding& to, bool nulls_are_equal,
                               Workers& workers);

  // In place. A code without an equal becomes 0, and its entry of `found` does too.
  void apply(std::span<u64> codes, u8* found) const;

 private:
  CodeMap(const Encoding& from, const Encoding& to, bool nulls_are_equal);

  [[nodiscard]] std::optional<u64> code_of(i128 ordinal) const;
  void fill_table(size_t first, size_t count);
  template <typename Map>
  void apply(std::span<u64> codes, u8* found, Map map) const;

  const Encoding* from_;
  const Encoding* to_;
  std::optional<u64> null_;  // What NULL becomes.
  std::optional<Shift> shift_;
  Buffer<u64> table_;  // For each entry of a dictionary.
  Buffer<u8> in_table_;
};

}  // namespace sluice
