#include "private_store.h"

#include "base/error.h"
#include "events.h"
#include "imports.h"
#include "storage/image.h"

namespace sluice::web {
namespace {

class PrivateExport final : public engine::ExportTarget {
 public:
  PrivateExport(std::string folder, Fetches& fetches)
      : folder_(std::move(folder)), fetches_(fetches) {}

  [[nodiscard]] io::ExportFile add_file(const std::string& table) override {
    const std::string path = folder_ + '/' + io::export_file_name(table, mark_, files_++);
    return {path, path};
  }

  Task<Done> commit(io::ExportScripts scripts) override {
    const std::shared_ptr<Fetch> done = fetches_.expect();
    tell::commit_export(folder_, scripts);
    co_await Until{*done};
    co_return Done{};
  }

 private:
  std::string folder_;
  Fetches& fetches_;
  unsigned mark_ = host_random();
  size_t files_ = 0;
};

}  // namespace

Task<Result::Data> PrivateStore::copy_to(sql::CopyTo copy, engine::Session& session) {
  if (!copy.partition_by.empty())
    fail(ErrorKind::Unsupported, "PARTITION_BY is not supported in a browser");
  Schema schema = copy.query.schema();
  std::vector<Segment> segments = co_await engine::plan_to_table(std::move(copy.query), session);
  const u64 rows = rows_in(segments);
  const std::string image =
      write_image(*make_table(std::move(schema), std::move(segments)), session.database->workers);
  const std::shared_ptr<Fetch> done = fetches_.expect();
  tell::write(copy.path, copy.format, image);
  co_await Until{*done};
  co_return Result::Data{engine::count_of(rows), exec::Report::without_scan()};
}

std::unique_ptr<engine::ExportTarget> PrivateStore::begin_export(const std::string& folder) {
  return std::make_unique<PrivateExport>(folder, fetches_);
}

Task<io::ExportScripts> PrivateStore::read_export(std::string& folder) {
  if (folder.find("://") == std::string::npos) folder = "opfs://" + folder;
  const std::shared_ptr<Fetch> scripts = fetches_.expect();
  tell::read_export(folder);
  co_await Until{*scripts};
  std::vector<std::string>& texts = scripts->answer.value().texts;
  co_return io::ExportScripts{std::move(texts.at(0)), std::move(texts.at(1))};
}

}  // namespace sluice::web
