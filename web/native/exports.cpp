// The functions that `web/src/worker/core.ts` calls.
#include <malloc.h>

#include <cstring>

#include "base/error.h"
#include "common/calls.h"
#include "engine/append.h"
#include "events.h"
#include "imports.h"
#include "instance.h"
#include "io/c_data/owned.h"
#include "io/table_builder.h"
#include "ranged_file.h"
#include "sluice/names.h"
#include "storage/image.h"

namespace sluice::web {
namespace {

// A result on its way out, a batch at a time.
struct Export {
  io::Owned<ArrowArrayStream> stream;
  io::Owned<ArrowSchema> schema;
  io::Owned<ArrowArray> batch;
};

std::optional<Instance> the_instance;
std::optional<Export> the_export;

Instance& instance() { return the_instance.value(); }

template <typename Names>
auto choice_named(const u32* wanted, const Names& names) {
  for (const auto& [name, choice] : names) {
    if (name == text_at(wanted)) return choice;
  }
  throw std::invalid_argument("an unknown option");
}

u64 rows_of(Table& table) {
  return rows_in(table.scan({}, instance().connection().database->workers));
}

// `texts` has each column's name and type.
TablePtr with_schema(Table& rows, const u32* const* texts, size_t count) {
  Schema schema;
  for (size_t at = 0; at < count; at += 2) {
    const std::optional<Type> type = type_named(text_at(texts[at + 1]));
    if (!type) fail(ErrorKind::Binding, "unknown type \"{}\"", text_at(texts[at + 1]));
    schema.push_back({std::string(text_at(texts[at])), *type});
  }
  return make_table(schema,
                    engine::fit_rows(rows, schema, instance().connection().database->workers));
}

// Exporting can fail only for want of memory.
void require_exported(int code) {
  if (code != 0) throw std::bad_alloc();
}

}  // namespace

// `memory_limit` is negative for none.
SLUICE_EXPORT void sluice_open(const u32* backend, const u32* policy, u32 threads,
                               double memory_limit) {
  guarded([&] {
    the_instance.emplace(Options{
        .backend = choice_named(backend, kBackendNames),
        .threads = threads,
        .memory_limit =
            memory_limit < 0 ? std::nullopt : std::optional(static_cast<u64>(memory_limit)),
        // Only the worker's own thread may call TypeScript. It takes its share of every load.
        .on_progress =
            [own = std::this_thread::get_id()](const Progress& progress) {
              if (std::this_thread::get_id() == own) tell::progress(progress);
            },
        .policy = choice_named(policy, kPolicyNames),
        .on_notice = tell::notice});
  });
}

// `texts` has three for each parameter: its name, its type, and its value or null.
SLUICE_EXPORT void sluice_submit(u32 ticket, const u32* sql, const u32* const* texts, size_t count,
                                 bool single) {
  guarded([&] {
    std::vector<Parameter> parameters;
    for (size_t at = 0; at < count; at += 3) {
      parameters.push_back({std::string(text_at(texts[at])), std::string(text_at(texts[at + 1]))});
      if (texts[at + 2] != nullptr) parameters.back().text = text_at(texts[at + 2]);
    }
    sql::Script script(std::string(text_at(sql)), parameters);
    if (single && script.size() > 1)
      fail(ErrorKind::Syntax, "explain takes one query, not {} statements", script.size());
    instance().submit(ticket, std::move(script));
  });
}

SLUICE_EXPORT void sluice_start_lab(u32 ticket) {
  guarded([&] { instance().start_lab(ticket); });
}

SLUICE_EXPORT void sluice_cancel(u32 ticket) {
  guarded([&] { instance().cancel(ticket); });
}

SLUICE_EXPORT u32 sluice_step() {
  return guarded([] {
    the_export.reset();
    return static_cast<u32>(instance().step());
  });
}

SLUICE_EXPORT void sluice_wait() {
  guarded([] { instance().wait(); });
}

SLUICE_EXPORT const ArrowSchema* sluice_result_schema() {
  return guarded([] {
    Export& out = the_export.emplace();
    instance().told().export_arrow(out.stream.get());
    require_exported(out.stream->get_schema(out.stream.get(), out.schema.get()));
    return &*out.schema;
  });
}

// Null after the last.
SLUICE_EXPORT const ArrowArray* sluice_result_batch() {
  return guarded([] {
    Export& out = the_export.value();
    out.batch = {};
    require_exported(out.stream->get_next(out.stream.get(), out.batch.get()));
    return out.batch ? &*out.batch : nullptr;
  });
}

SLUICE_EXPORT io::TableBuilder* sluice_builder_new() {
  return guarded([] { return new io::TableBuilder(instance().connection().database->workers); });
}

SLUICE_EXPORT void sluice_builder_delete(io::TableBuilder* builder) { delete builder; }

SLUICE_EXPORT void sluice_add_arrow(io::TableBuilder* builder, const ArrowSchema* schema,
                                    const ArrowArray* const* batches, size_t count) {
  guarded([&] { builder->add_arrow(*schema, {batches, count}); });
}

// It frees `bytes`. `texts` has the file's name and its format or "", then each option's name and
// value.
SLUICE_EXPORT void sluice_add_text(io::TableBuilder* builder, char* bytes, size_t length,
                                   const u32* const* texts, size_t count) {
  guarded([&] {
    io::Bytes text{{bytes, length}, std::shared_ptr<void>(bytes, std::free)};
    FileRequest request{.patterns = {std::string(text_at(texts[0]))}};
    if (text_at(texts[1]) == "csv") request.format = FileFormat::Csv;
    if (text_at(texts[1]) == "json") request.format = FileFormat::Json;
    for (size_t at = 2; at < count; at += 2)
      request.options.emplace(text_at(texts[at]), text_at(texts[at + 1]));
    builder->add_text(std::move(text), std::move(request));
  });
}

SLUICE_EXPORT void sluice_add_image(io::TableBuilder* builder, const char* image, size_t bytes) {
  guarded([&] {
    builder->add_table(*read_image({image, bytes}, instance().connection().database->workers));
  });
}

SLUICE_EXPORT void sluice_add_table(io::TableBuilder* builder, const u32* name) {
  guarded([&] {
    const TablePtr table = instance().connection().database->tables.catalog().find(text_at(name));
    if (!table) fail(ErrorKind::Binding, "unknown table \"{}\"", text_at(name));
    builder->add_table(*table);
  });
}

SLUICE_EXPORT void sluice_store(io::TableBuilder* builder, const u32* name,
                                const u32* const* schema, size_t count) {
  guarded([&] {
    TablePtr table = std::move(*builder).finish();
    if (count != 0) table = with_schema(*table, schema, count);
    instance().store(std::string(text_at(name)), table);
    tell::table(table->schema(), rows_of(*table));
  });
}

SLUICE_EXPORT void sluice_append(io::TableBuilder* builder, const u32* name) {
  guarded([&] {
    const TablePtr table = instance().append(text_at(name), *std::move(*builder).finish());
    tell::table(table->schema(), rows_of(*table));
  });
}

SLUICE_EXPORT u32 sluice_awaited_fetch() {
  return guarded([] { return instance().fetches().is_awaited() ? 1U : 0U; });
}

// With a handle, the table is the outline of that open file.
SLUICE_EXPORT void sluice_deliver(io::TableBuilder* builder, u32 handle) {
  guarded([&] {
    Fetches& fetches = instance().fetches();
    TablePtr table = std::move(*builder).finish();
    if (handle != 0)
      table = make_ranged_file(handle, *table, fetches, instance().connection().database->workers);
    fetches.deliver({std::move(table)});
  });
}

SLUICE_EXPORT void sluice_deliver_texts(const u32* const* texts, size_t count) {
  guarded([&] {
    Answer answer;
    for (const u32* const text : std::span(texts, count)) answer.texts.emplace_back(text_at(text));
    instance().fetches().deliver(std::move(answer));
  });
}

SLUICE_EXPORT void sluice_deliver_error(const u32* kind, const u32* message) {
  guarded([&] {
    instance().fetches().deliver(
        {.error = error_of({text_at(kind).data(), text_at(message).data()})});
  });
}

SLUICE_EXPORT u32 sluice_forget_gpu() {
  return guarded([] { return instance().forget_gpu() ? 1U : 0U; });
}

SLUICE_EXPORT void sluice_switch_to(const u32* backend) {
  guarded([&] { instance().switch_to(choice_named(backend, kBackendNames)); });
}

SLUICE_EXPORT void sluice_look_for_gpu() {
  guarded([] { instance().connection().database->router.look_for_gpu(); });
}

#ifdef __EMSCRIPTEN__
SLUICE_EXPORT size_t sluice_bytes_in_use() { return mallinfo().uordblks; }
#endif

}  // namespace sluice::web
