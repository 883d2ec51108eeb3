#pragma once

#include "text/signatures.h"

namespace sluice::text {

// What searches of one column keep between them. Only a connection's own thread uses it.
struct Index {
  std::shared_ptr<const Corpus> corpus;
  std::array<std::shared_ptr<const Signatures>, 2> signatures;  // By method; null until built.
  bool was_searched = false;
  // The answers that running queries hold, so that those which arrive together search once.
  std::vector<std::pair<Query, std::weak_ptr<const DocumentSet>>> in_use;
};

}  // namespace sluice::text
