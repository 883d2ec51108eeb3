#include "engine/files/transfer.h"

namespace sluice::engine {
namespace {

Task<std::optional<Error>> try_to_create(const sql::ExportedView& view, Catalog& catalog,
                                         Session& session) {
  std::optional<Error> failure;
  try {
    sql::Statement create =
        co_await bind_in(catalog, sql::create_view_text(view, catalog), session);
    catalog.put_view(view.name, std::move(std::get<sql::CreateView>(create).view));
  } catch (const Error& error) {
    failure = error;
  }
  co_return failure;
}

}  // namespace

Task<sql::Statement> bind_in(const Catalog& catalog, std::string text, Session& session) {
  const sql::Script script(std::move(text), {});
  Session own{.database = session.database, .borrowed_catalog = &catalog};
  co_return co_await bind_when_arrived(script, 0, own);
}

Task<logical::Plan> plan_over(TablePtr rows, std::string query, Session& session) {
  Catalog catalog;
  catalog.put("rows", std::move(rows));
  sql::Statement select = co_await bind_in(catalog, std::move(query), session);
  co_return std::move(std::get<sql::Select>(select).query);
}

Task<std::vector<sql::ExportedView>> create_views(std::vector<sql::ExportedView> views,
                                                  Catalog& catalog, Session& session) {
  std::vector<sql::ExportedView> created;
  while (!views.empty()) {
    std::vector<sql::ExportedView> later;
    std::string failures;
    ErrorKind kind = ErrorKind::Binding;
    for (sql::ExportedView& view : views) {
      const std::optional<Error> error = co_await try_to_create(view, catalog, session);
      if (!error) {
        created.push_back(std::move(view));
        continue;
      }
      if (error->kind() == ErrorKind::Cancelled) throw Error(*error);
      if (error->kind() != ErrorKind::Binding) kind = error->kind();
      failures +=
          fmt::format("{}view \"{}\": {}", later.empty() ? "" : "\n", view.name, error->what());
      later.push_back(std::move(view));
    }
    if (later.size() == views.size()) throw Error(kind, failures);
    views = std::move(later);
  }
  co_return created;
}

}  // namespace sluice::engine
