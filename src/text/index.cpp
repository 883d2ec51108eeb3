#include "text/index.h"

#include <utility>

namespace sluice::text {

bool Index::count_search() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(was_searched_, true);
}

std::shared_ptr<const Signatures> Index::signatures(Method method) const {
  const std::scoped_lock lock(mutex_);
  return signatures_[static_cast<size_t>(method)];
}

void Index::keep(Method method, std::shared_ptr<const Signatures> signatures) {
  const std::scoped_lock lock(mutex_);
  auto& kept = signatures_[static_cast<size_t>(method)];
  if (!kept) kept = std::move(signatures);
}

u64 Index::signature_bytes() const {
  const std::scoped_lock lock(mutex_);
  u64 bytes = 0;
  for (const auto& kept : signatures_) bytes += kept ? kept->bytes() : 0;
  return bytes;
}

DocumentSetPtr Index::answer_in_use(const Query& query) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(in_use_, [](const auto& answer) { return answer.second.expired(); });
  for (const auto& [asked, answer] : in_use_) {
    if (asked == query) return answer.lock();
  }
  return nullptr;
}

void Index::share(const Query& query, const DocumentSetPtr& answer) {
  const std::scoped_lock lock(mutex_);
  in_use_.emplace_back(query, answer);
}

}  // namespace sluice::text
