#pragma once

#include <mutex>

#include "text/signatures.h"

namespace sluice::text {

// What searches of one column keep between them. Any thread may use it.
class Index {
 public:
  explicit Index(std::shared_ptr<const Corpus> corpus) : corpus_(std::move(corpus)) {}

  [[nodiscard]] const std::shared_ptr<const Corpus>& corpus() const { return corpus_; }
  // Returns whether an earlier search was counted.
  bool count_search();

  // Null until built. The first to be kept stay.
  [[nodiscard]] std::shared_ptr<const Signatures> signatures(Method method) const;
  void keep(Method method, std::shared_ptr<const Signatures> signatures);
  [[nodiscard]] u64 signature_bytes() const;

  // An answer is known while a running query holds it, so those that arrive together search once.
  [[nodiscard]] DocumentSetPtr answer_in_use(const Query& query);
  void share(const Query& query, const DocumentSetPtr& answer);

 private:
  std::shared_ptr<const Corpus> corpus_;
  mutable std::mutex mutex_;
  bool was_searched_ = false;
  std::array<std::shared_ptr<const Signatures>, 2> signatures_;  // By method.
  std::vector<std::pair<Query, std::weak_ptr<const DocumentSet>>> in_use_;
};

}  // namespace sluice::text
