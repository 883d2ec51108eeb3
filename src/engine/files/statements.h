// The statements that write files or read a folder. Only `Database::run_on_files` leads here.
#pragma once

#include "engine/engine.h"

namespace sluice::engine {

Task<Result::Data> run_on_files(sql::Statement& statement, Session& session);

// Replaces the file, unless that fails or is cancelled. The result is the number of rows.
Task<Result::Data> copy_to(sql::CopyTo copy, Session& session);
Task<Done> export_database(sql::TransferDatabase transfer, Session& session);
Task<Done> import_database(std::string folder, Session& session);

}  // namespace sluice::engine
