#include "engine/files/store.h"
#include "engine/result_stream.h"
#include "io/write/export_folder.h"
#include "io/write/output_file.h"
#include "io/write/partitions.h"

namespace sluice::engine {
namespace {

Task<bool> try_to_copy(const sql::CopyTo& copy, ResultStream& rows, bool is_exact,
                       Workers& workers) {
  const io::RowsPtr first = co_await rows.first();
  if (!copy.partition_by.empty()) {
    const io::RowWriter write = [&](const io::RowsPtr& own, std::ostream& out) {
      io::write_file(copy.format, {own}, out, false);
    };
    const io::RowsPtr all = rows.is_done() ? first : rows.all(*first);
    io::write_partitions(copy.path, *all, {copy.partition_by, copy.file_name, copy.may_overwrite},
                         write, workers);
    co_return true;
  }
  io::OutputFile file(copy.path);
  // A pipe has no second attempt.
  const bool needs_all = copy.format.kind == Format::Csv && file.is_direct() && !rows.is_done();
  if (!io::write_file(copy.format, rows.source(needs_all ? rows.all(*first) : first), file.stream(),
                      is_exact))
    co_return false;
  workers.throw_if_cancelled();
  file.commit();
  co_return true;
}

void require_local(const std::string& path) {
  if (path.starts_with("opfs://"))
    fail(ErrorKind::Unsupported, "only a browser has opfs://; give a path");
}

class DiskExport final : public ExportTarget {
 public:
  explicit DiskExport(std::string folder) : folder_(std::move(folder)) {}

  [[nodiscard]] io::ExportFile add_file(const std::string& table) override {
    return folder_.add_file(table);
  }
  Task<Done> commit(io::ExportScripts scripts) override {
    folder_.commit(scripts);
    co_return Done{};
  }

 private:
  io::ExportFolder folder_;
};

class DiskStore final : public FileStore {
 public:
  Task<Result::Data> copy_to(sql::CopyTo copy, Session& session) override {
    require_local(copy.path);
    ResultStream rows(optimized(std::move(copy.query), session), session.database);
    for (bool is_exact = false;; is_exact = true) {
      if (co_await try_to_copy(copy, rows, is_exact, session.database->workers)) break;
    }
    Result::Data data{count_of(rows.count()), rows.take_report()};
    data.report.elapsed_ms = 0;  // The statement's own clock has run meanwhile.
    co_return data;
  }

  [[nodiscard]] std::unique_ptr<ExportTarget> begin_export(const std::string& folder) override {
    require_local(folder);
    return std::make_unique<DiskExport>(folder);
  }

  Task<io::ExportScripts> read_export(std::string& folder) override {
    co_return io::read_export(folder);
  }
};

}  // namespace

FileStore& disk_store() {
  static DiskStore store;
  return store;
}

}  // namespace sluice::engine
