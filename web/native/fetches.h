// What a statement asks of the worker, and waits for. The files that a FROM clause names are kept
// for that statement alone, so none is ever stale.
#pragma once

#include <exception>
#include <map>
#include <memory>

#include "storage/file_request.h"
#include "storage/table.h"

namespace sluice::web {

struct Answer {
  TablePtr table;
  std::vector<std::string> texts;
  std::exception_ptr error;
};

class Fetch final : public Pending {
 public:
  bool poll() override;
  void wait() override {}

  std::optional<Answer> answer;
};

class Fetches {
 public:
  // A `Host::open_files`.
  [[nodiscard]] TablePtr open(const FileRequest& request);
  // For the event that is about to be sent. A statement waits for one at a time.
  [[nodiscard]] std::shared_ptr<Fetch> expect();
  [[nodiscard]] bool is_awaited() const { return !awaited_.expired(); }
  void deliver(Answer answer);

 private:
  std::map<FileRequest, std::weak_ptr<Fetch>> files_;
  std::weak_ptr<Fetch> awaited_;
};

}  // namespace sluice::web
