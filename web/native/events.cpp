#include "events.h"

#include <fmt/format.h>

#include <array>

#include "common/calls.h"
#include "imports.h"

namespace sluice::web {
namespace {

std::string listed_numbers(std::span<const size_t> numbers) {
  return listed(numbers, [](size_t number) { return std::to_string(number); });
}

}  // namespace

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

void read(u32 handle, std::span<const size_t> parts, std::span<const size_t> columns) {
  send("read", R"("handle":{},"parts":[{}],"columns":[{}])", handle, listed_numbers(parts),
       listed_numbers(columns));
}

void write(std::string_view path, const io::OutputFormat& format, std::string_view image) {
  const std::array<size_t, 5> fields = {static_cast<size_t>(format.kind), format.in_lines ? 1U : 0U,
                                        static_cast<size_t>(format.codec),
                                        static_cast<size_t>(format.layout.delimiter),
                                        format.layout.has_header ? 1U : 0U};
  send("write", R"("path":{},"format":[{}],"pointer":{},"length":{})", json_string(path),
       listed_numbers(fields), reinterpret_cast<uintptr_t>(image.data()), image.size());
}

void commit_export(std::string_view folder, const io::ExportScripts& scripts) {
  send("commitExport", R"("folder":{},"scripts":{{"schema":{},"load":{}}})", json_string(folder),
       json_string(scripts.schema), json_string(scripts.load));
}

void read_export(std::string_view folder) {
  send("readExport", R"("folder":{})", json_string(folder));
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
