// A text predicate on one column is answered ahead of the scan, once for each distinct value, by
// `SearchProgram`s. The scan then only tests whether a row's code is in the answer.
#pragma once

#include <vector>

#include "physical/grouping.h"
#include "text/signatures.h"

namespace sluice::physical {

struct Search {
  size_t column = 0;
  text::Query query;
  bool negated = false;
  ExprPtr source;
};

// Replaces each search in an expression with an Input numbered after the segment's columns.
class SearchExtractor {
 public:
  // The scan has so many Inputs already.
  explicit SearchExtractor(size_t inputs) : columns_(inputs) {}

  [[nodiscard]] ExprPtr extract(const ExprPtr& expr);
  [[nodiscard]] Grouping extract(Grouping grouping);
  // In the order of those Inputs.
  [[nodiscard]] const std::vector<Search>& searches() const { return searches_; }

 private:
  size_t columns_;
  std::vector<Search> searches_;
};

// What a scan reads for a search that has been answered.
[[nodiscard]] Leaf found_leaf(const Search& search, const Segment& segment,
                              text::DocumentSetPtr matches);

// One step of a search.
struct SearchProgram {
  enum class Phase : u8 {
    Sign,    // Builds the signatures of a method.
    Filter,  // Phase 1: finds the candidates by their signatures.
    Verify,  // Phase 2: finds the matches among them.
  };

  Phase phase = Phase::Verify;
  std::shared_ptr<const text::Corpus> corpus;
  text::Query query;
  text::Needs needs;
  ExprPtr source;
  text::Method method = text::Method::Direct;
  std::shared_ptr<const text::Signatures> signatures;
  text::SignatureFilter filter;
  text::Passing passing;            // Sampled for Filter. For Verify, `documents` is exact.
  text::DocumentSetPtr candidates;  // Null if every document is one.
};

// The set of a Filter or a Verify, or the signatures of a Sign.
struct Searched {
  text::DocumentSetPtr documents;
  std::shared_ptr<const text::Signatures> signatures;
};

}  // namespace sluice::physical
