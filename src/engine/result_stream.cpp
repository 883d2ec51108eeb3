#include "engine/result_stream.h"

namespace sluice::engine {
namespace {

Task<Result::Data> start_stream(logical::Plan& plan, Session& session) {
  auto stream = std::make_shared<ResultStream>(std::move(plan), session.database);
  Result::Data data{.report = exec::Report::without_scan()};
  data.rows = co_await stream->first();
  if (stream->is_done()) {
    data.report = stream->take_report();
    data.report.elapsed_ms = 0;  // The statement's own clock has run meanwhile.
  } else {
    data.rest = std::move(stream);
  }
  co_return data;
}

}  // namespace

Streaming::Streaming(Session& session) : session_(session) { session.stream = start_stream; }

Task<io::RowsPtr> ResultStream::first() {
  if (count_ != 0) rows_.rewind();
  io::Rows rows = co_await rows_.next(exec::RowStream::kFirstRows);
  count_ = rows_in(rows.batches);
  co_return std::make_shared<io::Rows>(std::move(rows));
}

io::Rows ResultStream::pull(std::optional<u64> wanted) {
  const Workers::Scope scope(database_->workers);
  io::Rows rows = run_to_end(rows_.next(wanted));
  count_ += rows_in(rows.batches);
  if (is_done()) database_->router.end_statement();
  return rows;
}

io::RowsPtr ResultStream::next() {
  if (is_done()) return nullptr;
  io::Rows rows = pull({});
  return rows.batches.empty() ? nullptr : std::make_shared<io::Rows>(std::move(rows));
}

io::RowsPtr ResultStream::all(const io::Rows& first) {
  const Workers::Scope scope(database_->workers);
  auto whole = std::make_shared<io::Rows>(first);
  io::Rows rest = pull(exec::RowStream::kAllRows);
  std::ranges::move(rest.batches, std::back_inserter(whole->batches));
  return whole;
}

io::RowSource ResultStream::source(io::RowsPtr first) {
  if (is_done()) return {std::move(first)};
  return {std::move(first), [this] { return next(); }};
}

}  // namespace sluice::engine
