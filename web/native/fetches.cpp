#include "fetches.h"

#include "base/error.h"
#include "events.h"
#include "exec/dispatch/host.h"

namespace sluice::web {

bool Fetch::poll() {
  if (answer && answer->error) std::rethrow_exception(answer->error);
  return answer.has_value();
}

TablePtr Fetches::open(const FileRequest& request) {
  std::erase_if(files_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Fetch> fetch = files_[request].lock();
  if (fetch && fetch->answer && fetch->answer->table) return fetch->answer->table;
  FileRequest own = request;
  if (own.format == FileFormat::Parquet) {
    // A browser never takes columns from a path.
    std::erase_if(own.options, [](const auto& option) {
      return option.first == "hive_partitioning" && option.second == "false";
    });
    if (!own.options.empty())
      fail(ErrorKind::Unsupported, "read_parquet has no option \"{}\"", own.options.begin()->first);
  }
  files_[request] = fetch = expect();
  tell::fetch(own);
  throw exec::NotArrived{fetch};
}

std::shared_ptr<Fetch> Fetches::expect() {
  auto fetch = std::make_shared<Fetch>();
  awaited_ = fetch;
  return fetch;
}

void Fetches::deliver(Answer answer) {
  if (const std::shared_ptr<Fetch> fetch = std::exchange(awaited_, {}).lock())
    fetch->answer = std::move(answer);
}

}  // namespace sluice::web
