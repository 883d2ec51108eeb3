#pragma once

#include "engine/files/store.h"
#include "fetches.h"

namespace sluice::web {

// The origin's private file system, which the worker reads and writes.
class PrivateStore final : public engine::FileStore {
 public:
  explicit PrivateStore(Fetches& fetches) : fetches_(fetches) {}

  Task<Result::Data> copy_to(sql::CopyTo copy, engine::Session& session) override;
  [[nodiscard]] std::unique_ptr<engine::ExportTarget> begin_export(
      const std::string& folder) override;
  Task<io::ExportScripts> read_export(std::string& folder) override;

 private:
  Fetches& fetches_;
};

}  // namespace sluice::web
