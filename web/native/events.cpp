#include "events.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "imports.h"
#include "types/value_text.h"

namespace sluice::web {
namespace {

constexpr std::array kKinds = {"syntax", "binding", "unsupported", "data",
                               "file",   "backend", "closed"};

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

template <typename Items, typename Write>
std::string listed(const Items& items, Write write) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + write(item);
  return json;
}

template <typename... Args>
void send(std::string_view type, fmt::format_string<Args...> fields, Args&&... args) {
  const std::string json =
      fmt::format(R"({{"type":"{}",{}}})", type, fmt::format(fields, std::forward<Args>(args)...));
  host_event(json.data(), json.size());
}

}  // namespace

Failure failure_of(const std::exception_ptr& error) {
  constexpr Failure kNoMemory{"memory",
                              "out of memory: tables and results share WebAssembly's 4 GiB at "
                              "most; drop a table, or ask for fewer rows"};
  try {
    std::rethrow_exception(error);
  } catch (const Error& thrown) {
    return {kKinds.at(static_cast<size_t>(thrown.kind())), thrown.what()};
  } catch (const std::bad_alloc&) {
    return kNoMemory;
  } catch (const std::length_error&) {
    return kNoMemory;
  } catch (const std::exception& thrown) {
    return {"internal", thrown.what()};
  } catch (...) {
    return {"internal", "an unknown exception"};
  }
}

std::exception_ptr error_of(const Failure& failure) {
  const std::string_view kind = failure.kind;
  if (kind == "memory") return std::make_exception_ptr(std::bad_alloc());
  const auto known = std::ranges::find(kKinds, kind);
  if (known == kKinds.end()) return std::make_exception_ptr(std::runtime_error(failure.message));
  return std::make_exception_ptr(
      Error(static_cast<ErrorKind>(known - kKinds.begin()), failure.message));
}

namespace tell {

void notice(std::string_view message) { send("notice", R"("message":{})", json_string(message)); }

void progress(const Progress& progress) {
  send("progress", R"("done":{},"total":{})", progress.done, progress.total);
}

void result(u32 ticket, const Result& result) {
  const Result::Data& data = Result::Data::of(result);
  const std::string columns = listed(data.rows ? data.rows->schema : Schema(), [](const Field& f) {
    return fmt::format(R"({{"name":{},"type":{}}})", json_string(f.name),
                       json_string(f.type.name()));
  });
  send("result", R"("ticket":{},"columns":[{}],"numRows":{},"route":{},"explanation":{})", ticket,
       columns, result.row_count(), data.report.route_json(),
       data.is_explain ? data.report.json() : "null");
}

void failed(u32 ticket, const std::exception_ptr& error) {
  const Failure failure = failure_of(error);
  host_reject(ticket, failure.kind, failure.message);
}

void table(const Schema& schema, u64 rows) {
  send("table", R"("rows":{},"columns":[{}])", rows, listed(schema, [](const Field& field) {
         const bool supported = field.unsupported.empty();
         return fmt::format(R"({{"name":{},"type":{},"supported":{}}})", json_string(field.name),
                            json_string(supported ? field.type.name() : field.unsupported),
                            supported);
       }));
}

void fetch(const FileRequest& request) {
  constexpr std::array kFormats = {"null", R"("csv")", R"("parquet")", R"("json")"};
  send("fetch", R"("format":{},"locations":[{}],"options":{{{}}})",
       kFormats.at(static_cast<size_t>(request.format)), listed(request.patterns, json_string),
       listed(request.options, [](const auto& option) {
         return json_string(option.first) + ":" + json_string(option.second);
       }));
}

void lab_count(u32 ticket, const lab::MillionRowCount& count) {
  send("labCount",
       R"("ticket":{},"total":{},"point":{{"processor":"{}","variant":"{}","density":{},)"
       R"("rows":{},"ms":{},"mistake":{}}})",
       ticket, count.total, count.on_gpu ? "gpu" : "cpu", count.variant, count.density,
       count.point.verdict.items, count.point.ms, json_string(count.point.verdict.mistake));
}

void lab_ended(u32 ticket) { send("labEnded", R"("ticket":{})", ticket); }

}  // namespace tell
}  // namespace sluice::web
