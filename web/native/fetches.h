// The files that a FROM clause names. The worker fetches them while the statement waits, and they
// are kept for that statement alone, so none is ever stale.
#pragma once

#include <exception>
#include <map>
#include <memory>

#include "storage/file_request.h"
#include "storage/table.h"

namespace sluice::web {

class Fetches {
 public:
  // A `Host::open_files`.
  [[nodiscard]] TablePtr open(const FileRequest& request);
  // A statement waits for one fetch at a time.
  [[nodiscard]] bool is_awaited() const { return !awaited_.expired(); }
  // Gives that one its table, or its error.
  void deliver(TablePtr table, const std::exception_ptr& error);

 private:
  class Fetch;

  std::map<FileRequest, std::weak_ptr<Fetch>> fetches_;
  std::weak_ptr<Fetch> awaited_;
};

}  // namespace sluice::web
