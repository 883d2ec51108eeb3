// What the core tells the worker, as the JSON of a `CoreEvent` in `web/src/worker/core.ts`.
#pragma once

#include <exception>
#include <string_view>

#include "engine/engine.h"
#include "lab/million_rows.h"

namespace sluice::web {

// As `ErrorKind` in TypeScript. The strings last as long as the exception.
struct Failure {
  const char* kind;
  const char* message;
};
[[nodiscard]] Failure failure_of(const std::exception_ptr& error);

[[nodiscard]] std::exception_ptr error_of(const Failure& failure);

namespace tell {

void notice(std::string_view message);
void progress(const Progress& progress);
void result(u32 ticket, const Result& result);
void failed(u32 ticket, const std::exception_ptr& error);
void table(const Schema& schema, u64 rows);
void fetch(const FileRequest& request);
void lab_count(u32 ticket, const lab::MillionRowCount& count);
void lab_ended(u32 ticket);

}  // namespace tell
}  // namespace sluice::web
