// A leaf of a keyed column becomes a leaf of its key, so that a scan reads the key alone:
//
//   airports.state = 'CA'    a test of `state`'s codes
//                            -> a set of the codes of `flights.origin`
#pragma once

#include "physical/program.h"

namespace sluice::physical {

[[nodiscard]] Leaf through_key(const Leaf& leaf, const ColumnPtr& key, Workers* workers);

// Whether a column's code is in the set, which has its count, or with `outside` is not. It is NULL
// for NULL.
[[nodiscard]] Leaf leaf_of_members(const ColumnPtr& column, text::DocumentSetPtr members,
                                   bool outside);

// Any number of filters on columns of one key, as one test of that key.
class KeyFilter {
 public:
  KeyFilter(ColumnPtr key, Workers* workers);

  [[nodiscard]] const ColumnPtr& key() const { return key_; }
  // The leaf must be a BOOLEAN that cannot fail.
  void require(const Leaf& leaf);
  // Nothing if every row passes.
  [[nodiscard]] std::optional<Leaf> finish() &&;

 private:
  template <typename Code, typename Test>
  void keep_where(const Code* codes, Test passes);
  [[nodiscard]] Leaf as_lookup() const;

  ColumnPtr key_;
  Workers* workers_;
  u32 codes_;  // Of the key, that of NULL included.
  std::shared_ptr<text::DocumentSet> passes_;
};

}  // namespace sluice::physical
