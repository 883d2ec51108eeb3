// What the core tells the worker, as the JSON of a `CoreEvent` in `web/src/worker/core.ts`.
#pragma once

#include <exception>
#include <string_view>

#include "engine/engine.h"
#include "io/write/export_names.h"
#include "lab/million_rows.h"

namespace sluice::web {

namespace tell {

void notice(std::string_view message);
void progress(const Progress& progress);
void result(u32 ticket, const Result& result);
void failed(u32 ticket, const std::exception_ptr& error);
void table(const Schema& schema, u64 rows);
// The worker answers each of these five through `Fetches`.
void fetch(const FileRequest& request);
void read(u32 handle, std::span<const size_t> parts, std::span<const size_t> columns);
void write(std::string_view path, const io::OutputFormat& format, std::string_view image);
void commit_export(std::string_view folder, const io::ExportScripts& scripts);
void read_export(std::string_view folder);
void lab_count(u32 ticket, const lab::MillionRowCount& count);
void lab_ended(u32 ticket);

}  // namespace tell
}  // namespace sluice::web
