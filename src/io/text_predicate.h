// A scan that is made once does not repay a sorted dictionary of texts that its filter drops. So
// as texts are read, the first one that the filter drops stands in for the others that it drops.
// If nothing else reads the column, the same goes for those that it keeps, and if only one number
// is read of each, for those that have the same number. The query then runs as usual, and gives
// each row the answer that its own text would have had.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "storage/encode/column_builder.h"

namespace sluice::io {

class TextPredicate {
 public:
  // Gives a value for each text. Any thread may call it.
  using Function = std::function<Vector(const Vector& texts)>;

  struct Uses {
    Function test;     // A BOOLEAN. Without one, every text is kept.
    Function measure;  // The one Narrow value that is read of a kept text, if there is one.
    bool needs_kept_texts = false;
  };

  explicit TextPredicate(Uses uses) : uses_(std::move(uses)) {}

  // The predicate must outlive the result.
  [[nodiscard]] std::unique_ptr<ColumnBuilder> before(std::unique_ptr<ColumnBuilder> builder);

 private:
  class Builder;
  struct Reduced {
    Vector entries;
    Buffer<i32> indices;  // One for each text, or -1 for NULL.
  };

  // Texts pass as they are, until a sample shows that testing them would pay.
  void sample(const Vector& texts, void (TextPredicate::*judge)(const Vector&));
  void judge_by_rows(const Vector& texts);
  void judge_by_distinct(const Vector& texts);
  [[nodiscard]] Buffer<i32> kinds_of(const Vector& texts) const;
  [[nodiscard]] Reduced reduce(const Vector& texts) const;

  Uses uses_;
  std::atomic<bool> pays_ = false;
  std::mutex sampling_;
  u32 blocks_ = 0;
};

}  // namespace sluice::io
