#include "engine/files/statements.h"
#include "engine/result_stream.h"
#include "io/arrow_formats.h"
#include "io/write/compress.h"
#include "io/write/output_file.h"
#include "io/write/partitions.h"
#include "io/write/text_formats.h"

namespace sluice::engine {
namespace {

// `is_exact` and the result are as for `write_csv_file`.
bool write_copy(const sql::CopyTo& copy, const io::RowSource& source, std::ostream& out,
                bool is_exact) {
  bool is_whole = true;
  const auto write_plain = [&](std::ostream& plain) {
    if (copy.format == Format::Json) return io::write_json_file(source, plain, copy.in_lines);
    if (copy.format == Format::Spreadsheet)
      return io::write_csv(source, plain, io::Formulas::Escaped, copy.layout);
    if (copy.layout != io::CsvLayout{})
      return io::write_csv(source, plain, io::Formulas::Kept, copy.layout);
    if (copy.format != Format::Csv) return io::write_rows(source, copy.format, plain);
    is_whole = io::write_csv_file(source, plain, is_exact);
  };
  if (copy.format == Format::Parquet) {
    io::write_parquet(source, out, copy.codec);
  } else if (copy.codec == io::Codec::None) {
    write_plain(out);
  } else {
    io::write_compressed(copy.codec, out, write_plain);
  }
  return is_whole;
}

Task<bool> try_to_copy(const sql::CopyTo& copy, ResultStream& rows, bool is_exact,
                       Workers& workers) {
  const io::RowsPtr first = co_await rows.first();
  if (!copy.partition_by.empty()) {
    const io::RowWriter write = [&](const io::RowsPtr& own, std::ostream& out) {
      write_copy(copy, {own}, out, false);
    };
    const io::RowsPtr all = rows.is_done() ? first : rows.all(*first);
    io::write_partitions(copy.path, *all, {copy.partition_by, copy.file_name, copy.may_overwrite},
                         write, workers);
    co_return true;
  }
  io::OutputFile file(copy.path);
  // A pipe has no second attempt.
  const bool needs_all = copy.format == Format::Csv && file.is_direct() && !rows.is_done();
  if (!write_copy(copy, rows.source(needs_all ? rows.all(*first) : first), file.stream(), is_exact))
    co_return false;
  workers.throw_if_cancelled();
  file.commit();
  co_return true;
}

}  // namespace

Task<Result::Data> copy_to(sql::CopyTo copy, Session& session) {
  ResultStream rows(optimized(std::move(copy.query), session), session.database);
  for (bool is_exact = false;; is_exact = true) {
    if (co_await try_to_copy(copy, rows, is_exact, session.database->workers)) break;
  }
  Result::Data data{count_of(rows.count()), rows.take_report()};
  data.report.elapsed_ms = 0;  // The statement's own clock has run meanwhile.
  co_return data;
}

}  // namespace sluice::engine
