#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/integers.h"
#include "types/type.h"

namespace sluice::io {

// The schema of several files read as one table. Columns match by name, in any order.
class CommonSchema {
 public:
  // What becomes of a column that only some of them have.
  enum class Partial : u8 { Refused, Unusable, Padded };

  explicit CommonSchema(Partial partial) : partial_(partial) {}

  // Throws if it does not fit the rest.
  void include(const Schema& own, bool is_inferred, const std::string& path);
  [[nodiscard]] Schema finish() const;
  // Where an included schema has each of the table's columns.
  [[nodiscard]] std::vector<std::optional<size_t>> places_in(const Schema& own) const;

 private:
  void merge(Field& common, const Field& field) const;
  void note_partial(size_t column, const std::string& with, const std::string& without);

  Partial partial_;
  Schema schema_;
  std::map<std::string, size_t> places_;    // By folded name.
  std::map<size_t, std::string> unusable_;  // With the reason.
  std::optional<std::string> first_path_;
  bool all_inferred_ = true;
};

}  // namespace sluice::io
