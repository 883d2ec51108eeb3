// The statements that write files or read a folder. They need a `Database::store`.
#pragma once

#include "engine/files/store.h"

namespace sluice::engine {

Task<Result::Data> run_on_files(sql::Statement& statement, Session& session);

Task<Done> export_database(sql::TransferDatabase transfer, Session& session);
Task<Done> import_database(std::string folder, Session& session);

}  // namespace sluice::engine
