#include "text/corpus.h"

#include <numeric>

namespace sluice::text {

Corpus::Corpus(std::span<const std::string_view> documents, std::shared_ptr<const void> owner,
               Workers& workers)
    : documents(documents), owner(std::move(owner)), units_before(stripes() + 1) {
  struct Tally {
    u64 bytes = 0;
    std::vector<u32> long_documents;
  };
  std::vector<Tally> tallies(blocks());
  workers.for_each(blocks(), [&](size_t block, unsigned) {
    Tally tally;
    auto index = static_cast<u32>(block * kBlockDocuments);
    for (const std::string_view document : run(index, kBlockDocuments)) {
      tally.bytes += document.size();
      units_before[(index / kStripeDocuments) + 1] += units_of(document);
      if (document.size() > kLongestOnGpu) tally.long_documents.push_back(index);
      ++index;
    }
    tallies[block] = std::move(tally);
  });
  std::partial_sum(units_before.begin(), units_before.end(), units_before.begin());
  for (const Tally& tally : tallies) {
    bytes += tally.bytes;
    long_documents.insert(long_documents.end(), tally.long_documents.begin(),
                          tally.long_documents.end());
  }
}

}  // namespace sluice::text
