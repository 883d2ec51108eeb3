#include "fetches.h"

#include "base/error.h"
#include "events.h"
#include "exec/dispatch/host.h"

namespace sluice::web {

class Fetches::Fetch final : public Pending {
 public:
  bool poll() override {
    if (error) std::rethrow_exception(error);
    return table != nullptr;
  }
  void wait() override {}

  TablePtr table;
  std::exception_ptr error;
};

TablePtr Fetches::open(const FileRequest& request) {
  std::erase_if(fetches_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Fetch> fetch = fetches_[request].lock();
  if (fetch && fetch->table) return fetch->table;
  if (request.format == FileFormat::Parquet && !request.options.empty()) {
    fail(ErrorKind::Unsupported, "read_parquet has no option \"{}\"",
         request.options.begin()->first);
  }
  fetch = std::make_shared<Fetch>();
  fetches_[request] = awaited_ = fetch;
  tell::fetch(request);
  throw exec::NotArrived{fetch};
}

void Fetches::deliver(TablePtr table, const std::exception_ptr& error) {
  const std::shared_ptr<Fetch> fetch = std::exchange(awaited_, {}).lock();
  if (!fetch) return;
  fetch->table = std::move(table);
  fetch->error = error;
}

}  // namespace sluice::web
