#include "exec/device/chunks.h"

#include <cstring>

#include "base/stopwatch.h"
#include "exec/row_list.h"
#include "exec/scan/scan_input.h"
#include "exec/scan/select.h"
#include "logical/columns.h"
#include "physical/lowering.h"

namespace sluice::exec::device {
namespace {

struct Marked {
  gpu::Marks marks;
  std::optional<std::vector<u32>> row_groups;
};

Task<Marked> mark(const Chunk& chunk, Execution& execution) {
  gpu::RowProgram program = co_await plan_rows(chunk, {}, execution);
  const Stopwatch watch;
  Marked marked;
  marked.marks = co_await gpu::mark_live_rows(program, execution.gpu());
  execution.dispatcher.record_on_device(
      "compaction", {program.scan}, marked.marks.count, watch.ms(),
      "Rows are chosen by bitmask, prefix sum and scatter, and stay on the device.");
  marked.row_groups = std::move(program.scan.row_groups);
  co_return marked;
}

// Of the marked rows, or of all.
Task<Chunk> write_columns(Chunk chunk, std::vector<logical::Computed> columns,
                          std::optional<Marked> marked, Execution& execution) {
  chunk.filters.clear();
  chunk.key_tests.clear();
  if (marked && marked->marks.count == chunk.rows) marked.reset();
  Chunk written{.rows = marked ? marked->marks.count : chunk.rows,
                .origin = {chunk.origin.node},
                .is_last = chunk.is_last};
  const auto source_of = [&](const logical::Computed& column) {
    return column.expr->op == Op::Input ? chunk.column(column.expr->index).column : nullptr;
  };
  std::vector<ChunkColumn> made;
  std::erase_if(columns, [&](const logical::Computed& column) {
    const bool stays = !marked && source_of(column) && gpu::own_codes(*source_of(column));
    if (stays) made.push_back({column.id, source_of(column)});
    return stays;
  });
  if (!columns.empty()) {
    gpu::RowProgram program = co_await plan_rows(chunk, exprs_of(columns), execution);
    if (marked) program.scan.row_groups = marked->row_groups;
    const std::vector<gpu::HeapArray> codes =
        co_await gpu::write_operands(program, marked ? &marked->marks : nullptr, execution.gpu());
    for (size_t at = 0; at < columns.size(); ++at) {
      const physical::Operand& operand = program.operands[at];
      gpu::HeapColumn column{operand.encoding, operand.bounds.exponents, nullptr, codes[at]};
      const ColumnPtr source = source_of(columns[at]);
      if (source && source->encoding().dictionary == column.encoding.dictionary)
        column.like = source;
      made.push_back({columns[at].id, column.with_rows(written.rows)});
    }
  }
  written.add(std::move(made));
  co_return written;
}

// The words of each column, which has its own codes.
Task<std::vector<Buffer<u32>>> read_back(const Chunk& chunk, Execution& execution) {
  std::vector<Buffer<u32>> words(chunk.columns.size());
  std::vector<gpu::Gpu::Read> reads;
  for (const ChunkColumn& column : chunk.columns) {
    Buffer<u32>& own = words[reads.size()];
    own.resize(size_t{chunk.rows} * gpu::code_words(column.column->encoding()));
    reads.push_back({gpu::Scratch::Heap, gpu::own_codes(*column.column)->first, own});
  }
  if (!reads.empty()) co_await execution.gpu().read(std::move(reads), &execution.workers);
  co_return words;
}

Task<ColumnPtr> column_of_words(const Column& like, Buffer<u32> words, Workers& workers) {
  const u32 each = gpu::code_words(like.encoding());
  const CodeWriter copy = [&](u32 first, std::span<u64> codes) {
    const u32* const from = &words[size_t{first} * each];
    if (each == 1) std::copy_n(from, codes.size(), codes.begin());
    if (each == 2) std::memcpy(codes.data(), from, codes.size_bytes());
  };
  co_return co_await write_column(like.encoding(), like.rows(), like.exponents(), copy, workers);
}

ColumnPtr upload(const ColumnPtr& column, gpu::Gpu& gpu) {
  const u32 each = gpu::code_words(column->encoding());
  Buffer<u32> words(size_t{column->rows()} * each);
  column->codes().visit([&]<typename Code>(const Code* codes) {
    if constexpr (sizeof(Code) == sizeof(u64)) {
      std::memcpy(words.data(), codes, sizeof(u32) * words.size());
    } else {
      std::copy_n(codes, words.size(), words.begin());
    }
  });
  const gpu::HeapColumn own{column->encoding(), column->exponents(), column,
                            gpu.allocate(words.size())};
  gpu.write(own.codes, words);
  return own.with_rows(column->rows());
}

}  // namespace

bool holds(const Chunk& chunk) {
  const auto is_remote = [](const ChunkColumn& own) {
    return own.column && own.column->remote() != nullptr;
  };
  const auto probes = [](const KeyTest& test) { return test.index != nullptr; };
  return std::ranges::any_of(chunk.columns, is_remote) ||
         std::ranges::any_of(chunk.key_tests, probes);
}

Task<gpu::RowProgram> plan_rows(const Chunk& chunk, std::vector<ExprPtr> exprs,
                                Execution& execution) {
  const ScanInput input = co_await ScanInput::of(chunk, exprs, execution);
  execution.dispatcher.bind_scan_to_device();
  physical::SearchExtractor extractor = input.extractor();
  const ExprPtr filter = extractor.extract(input.filter());
  for (ExprPtr& expr : exprs) expr = extractor.extract(input.over_segment(expr));
  physical::PlanningContext context = co_await input.context(extractor);
  const std::function make = [&] {
    physical::Lowering lowering(input.segment(), context);
    lowering.add_filters(conjuncts_of(filter));
    gpu::RowProgram program;
    for (const ExprPtr& expr : exprs) {
      std::optional<physical::Operand> operand = lowering.operand(expr, physical::Use::Arithmetic);
      if (!operand || (operand->bounds.nullable && !operand->encoding.null_code))
        throw physical::without_codes(expr->type);
      program.operands.push_back(std::move(*operand));
    }
    program.scan = lowering.scan();
    return program;
  };
  co_return co_await plan_on(context, make);
}

std::vector<logical::Computed> as_they_are(const Chunk& chunk, const ColumnSet& ids) {
  std::vector<logical::Computed> columns;
  for (const ChunkColumn& column : chunk.columns) {
    if (logical::contains(ids, column.id))
      columns.push_back({column.id, make_input(column.id, column.column->encoding().type)});
  }
  return columns;
}

ExprPtr as_column(const ExprPtr& expr, std::vector<logical::Computed>& columns,
                  Execution& execution) {
  const auto is_same = [&](const logical::Computed& column) {
    return expr->op == Op::Input ? column.id == expr->index : same_expr(column.expr, expr);
  };
  auto found = std::ranges::find_if(columns, is_same);
  if (found == columns.end())
    found =
        columns.insert(found, {expr->op == Op::Input ? expr->index : execution.new_column(), expr});
  return make_input(found->id, expr->type);
}

ColumnPtr row_numbers(u32 rows) { return gpu::entry_column({}, rows); }

Task<Chunk> compact(Chunk chunk, std::vector<logical::Computed> columns, Execution& execution) {
  std::optional<Marked> marked;
  if (chunk.is_filtered() && chunk.rows != 0) marked = co_await mark(chunk, execution);
  co_return co_await write_columns(std::move(chunk), std::move(columns), std::move(marked),
                                   execution);
}

Task<Chunk> to_host(Chunk chunk, std::span<const SortKey> order, std::optional<u64> wanted,
                    ColumnSet columns, Execution& execution) {
  // Up to here, reading them all is quicker than ranking them first.
  constexpr u32 kFewRows = 4096;
  std::optional<Marked> marked;
  if (wanted && chunk.rows > kFewRows && *wanted <= chunk.rows / 2) {
    if (const auto rows = co_await find_rows(chunk, order, wanted, execution)) {
      gpu::Marks marks = co_await gpu::mark_listed_rows(*rows, chunk.rows, execution.gpu());
      marked = Marked{std::move(marks)};
    }
  } else if (chunk.is_filtered() && chunk.rows != 0) {
    marked = co_await mark(chunk, execution);
  }
  Chunk host{.rows = chunk.rows, .origin = {chunk.origin.node}, .is_last = chunk.is_last};
  host.origin.streamed = chunk.origin.streamed;
  ColumnSet remote;
  for (const ChunkColumn& column : chunk.columns) {
    if (!logical::contains(columns, column.id)) continue;
    column.column->remote() != nullptr ? remote.push_back(column.id)
                                       : host.columns.push_back(column);
  }
  const bool takes = marked && !host.columns.empty();
  if (takes) {
    remote.push_back(execution.new_column());
    chunk.add({{remote.back(), row_numbers(chunk.rows)}});
  }
  std::vector<logical::Computed> wanted_columns = as_they_are(chunk, remote);
  const Chunk written =
      co_await write_columns(std::move(chunk), std::move(wanted_columns), marked, execution);
  if (written.rows == 0) co_return Chunk{.origin = host.origin, .is_last = host.is_last};
  std::vector<Buffer<u32>> words = co_await read_back(written, execution);
  if (takes) {
    host = co_await take(std::move(host), std::move(words.back()), execution.workers);
    words.pop_back();
  }
  host.rows = written.rows;
  std::vector<ChunkColumn> read;
  for (Buffer<u32>& own : words) {
    const ChunkColumn& column = written.columns[read.size()];
    ColumnPtr made = co_await column_of_words(*column.column, std::move(own), execution.workers);
    read.push_back({column.id, std::move(made)});
  }
  host.add(std::move(read));
  co_return host;
}

Task<Chunk> from_host(Chunk chunk, Execution& execution) {
  // More are worth a buffer of their own, in their narrow codes.
  constexpr u32 kFewRows = u32{1} << 18;
  const bool uploads = !chunk.origin.kept && chunk.rows <= kFewRows && !chunk.is_filtered();
  for (ChunkColumn& column : chunk.columns) {
    if (column.column->remote() != nullptr || (!column.rows && !uploads)) continue;
    ColumnPtr own = column.column;
    if (chunk.rows != 0) own = co_await fetch(column, execution.workers);
    column = {column.id, uploads ? upload(own, execution.gpu()) : own};
  }
  co_return chunk;
}

Task<std::optional<Chunk>> unless_refused(Task<Chunk> work, std::string_view what,
                                          Execution& execution) {
  try {
    co_return co_await work;
  } catch (const physical::Refusal& refusal) {
    execution.dispatcher.announce_if_forced(
        what, refusal.culprit ? "no kernel can compute it" : refusal.reason);
  }
  co_return std::nullopt;
}

Task<u32> count_live_rows(const Chunk& chunk, Execution& execution) {
  const gpu::RowProgram program = co_await plan_rows(chunk, {}, execution);
  co_return (co_await gpu::mark_live_rows(program, execution.gpu())).count;
}

}  // namespace sluice::exec::device
