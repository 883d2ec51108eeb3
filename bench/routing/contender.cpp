#include "contender.h"

#include <algorithm>
#include <numeric>

#include "base/stopwatch.h"
#include "gpu/adapters.h"
#include "sluice/arrow_abi.h"

namespace sluice::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Every column of a case's result is 8 bytes wide, or 16 for a sum.
u64 digest_of(const ArrowArray& batch, const ArrowSchema& schema) {
  std::vector<u64> rows(static_cast<size_t>(batch.length));
  for (i64 column = 0; column < batch.n_children; ++column) {
    const ArrowArray& array = *batch.children[column];
    if (array.null_count != 0) continue;
    const size_t words = schema.children[column]->format[0] == 'd' ? 2 : 1;
    const u64* word = static_cast<const u64*>(array.buffers[1]) + (words * array.offset);
    for (size_t at = 0; at < words * rows.size(); ++at)
      rows[at / words] = lab::scramble(rows[at / words] + word[at]);
  }
  return std::reduce(rows.begin(), rows.end());
}

}  // namespace

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

Contender::Contender(const Options& options) : state_(options, exec::native_host()) {}

void Contender::load(const Case& subject) {
  wait_for_warm_ups();
  Segment segment = subject.table.segment();
  // A device keeps a column for as long as its owner lives.
  for (ColumnPtr& column : segment.columns)
    column = ColumnPtr(std::make_shared<ColumnPtr>(column), column.get());
  state_.database->tables.store("t", make_table(subject.table.schema(), {segment}));
  state_.database->router.end_statement();
}

void Contender::unload() {
  wait_for_warm_ups();
  last_ = Result(nullptr);
  state_.database->tables.drop("t");
  state_.database->router.end_statement();
}

double Contender::run(const std::string& sql) {
  last_ = Result(nullptr);
  const Stopwatch watch;
  const sql::Script script(sql, {});
  last_ = run_to_end(engine::run_statement(script, 0, state_));
  return watch.ms();
}

u64 Contender::digest() const {
  ArrowArrayStream stream{};
  ArrowSchema schema{};
  last_.export_arrow(&stream);
  stream.get_schema(&stream, &schema);
  u64 digest = 0;
  for (ArrowArray batch{}; stream.get_next(&stream, &batch) == 0 && batch.release != nullptr;) {
    digest += digest_of(batch, schema);
    batch.release(&batch);
  }
  schema.release(&schema);
  stream.release(&stream);
  return digest;
}

double Contender::decision_us(const lab::SyntheticTable::Program& program) {
  std::vector<double> times(21);
  for (double& us : times) {
    const Stopwatch watch;
    const double prepare_ms = std::visit(
        [this](const auto& each) {
          return state_.database->router.route(each, {.kept = true}).prepare_ms;
        },
        program);
    us = 1e3 * (watch.ms() - prepare_ms);
  }
  return median(times);
}

}  // namespace sluice::bench
