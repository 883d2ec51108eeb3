#pragma once

#include <memory>
#include <span>
#include <vector>

#include "table/column.h"

namespace sluice {

// Makes one column of parts that threads read in any order. Numbers are encoded as they come. Each
// thread numbers its texts across all its parts, so a repeated one is sorted once for each thread.
class ColumnBuilder {
 public:
  ColumnBuilder(Type type, size_t parts, Workers& workers);
  ColumnBuilder(ColumnBuilder&&) noexcept;
  ~ColumnBuilder();

  // Where one thread appends the rows of one part. Text is copied.
  struct Appender {
    ColumnBuilder& builder;
    size_t part;
    unsigned thread;

    void add(const Vector& values) const;
    // Row i is `entries[indices[i]]`, or NULL where the index is -1. No entry is NULL.
    void add(const Vector& entries, std::span<const i32> indices) const;
  };

  // It must have been given a row.
  [[nodiscard]] ColumnPtr finish() &&;

 private:
  struct Lexicon;
  struct NumberedTexts;

  Lexicon& lexicon_of(unsigned thread);
  ColumnPtr finish_text();

  Type type_;
  Workers& workers_;
  std::vector<std::vector<ColumnPtr>> numbers_;                  // By part.
  std::vector<std::vector<NumberedTexts>> texts_;                // By part.
  std::vector<std::vector<std::unique_ptr<Lexicon>>> lexicons_;  // By thread.
};

}  // namespace sluice
