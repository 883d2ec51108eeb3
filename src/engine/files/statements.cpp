#include "engine/files/statements.h"

namespace sluice::engine {

Task<Result::Data> run_on_files(sql::Statement& statement, Session& session) {
  Result::Data data{.report = exec::Report::without_scan()};
  if (auto* const copy = std::get_if<sql::CopyTo>(&statement)) {
    data = co_await session.database->store->copy_to(std::move(*copy), session);
  } else if (auto& transfer = std::get<sql::TransferDatabase>(statement); transfer.exports) {
    co_await export_database(std::move(transfer), session);
  } else {
    co_await import_database(std::move(transfer.folder), session);
  }
  session.database->tables.note_change();
  co_return data;
}

}  // namespace sluice::engine
