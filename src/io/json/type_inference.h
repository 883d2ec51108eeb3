// The first pass, for type inference: it checks every record, and finds the kinds under every key.
#pragma once

#include "io/json/keys.h"
#include "io/textual/chunks.h"
#include "io/textual/nesting.h"
#include "io/textual/options.h"

namespace sluice::io::json {

struct Document {
  const textual::Options& options;
  size_t begin = 0;  // Of the first record.
  bool is_array = false;
};

// Gives the records that begin in a range of some text, but for those that `ignore_errors` leaves
// out.
class Records {
 public:
  Records(const Document& document, std::string_view text, size_t begin, size_t limit)
      : document_(document), text_(text), scanner_(text, begin, document.is_array), limit_(limit) {}

  // Null after the last, or at a fault.
  const std::vector<Member>* next();
  [[nodiscard]] const Scanner& scanner() const { return scanner_; }
  [[nodiscard]] size_t reach() const { return std::max(reach_, scanner_.position()); }
  [[nodiscard]] size_t left_out() const { return left_out_; }

 private:
  [[nodiscard]] bool has_sound_values(size_t start) const;

  const Document& document_;
  std::string_view text_;
  Scanner scanner_;
  size_t limit_;
  size_t reach_ = 0;
  size_t left_out_ = 0;
  std::vector<Member> record_;
};

// What the values under one key have been.
struct Values {
  textual::Evidence evidence;
  textual::Nesting nesting;
};

struct Columns {
  Keys keys;
  std::vector<Values> values;
};

struct Inspection {
  Columns columns;
  std::vector<textual::Chunk> chunks;
};

// Throws on malformed text, naming the first line at fault.
[[nodiscard]] Inspection inspect_records(const textual::Source& source, const Document& document,
                                         const textual::Crew& crew);

}  // namespace sluice::io::json
