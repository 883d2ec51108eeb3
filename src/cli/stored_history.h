#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "cli/libedit.h"

namespace sluice::cli {

// What was entered at the prompt, in this run and earlier ones. A file that cannot be read or
// written costs only the earlier runs.
class StoredHistory {
 public:
  explicit StoredHistory(const libedit::Api& api);

  [[nodiscard]] libedit::History* entries() const { return entries_.get(); }
  void add(const std::string& entry);

 private:
  using Entries = std::unique_ptr<libedit::History, void (*)(libedit::History*)>;

  [[nodiscard]] Entries load() const;

  const libedit::Api& api_;
  std::filesystem::path path_;  // Empty if nothing is stored.
  Entries entries_;
};

}  // namespace sluice::cli
