#include "gpu/relations/windows.h"

#include <algorithm>

#include "function/ranges.h"
#include "gpu/kernels/float_digits.h"
#include "gpu/kernels/scan_writer.h"
#include "gpu/relations/folds.h"
#include "gpu/relations/rows.h"
#include "gpu/relations/totals.h"
#include "types/ordinal.h"

namespace sluice::gpu {
namespace {

using WindowKind = WindowCall::Kind;

HeapColumn with_room(HeapColumn column, const Ordered& ordered, Gpu& gpu) {
  column.codes = gpu.allocate(u64{ordered.count} * code_words(column.encoding));
  return column;
}

HeapColumn column_of_counts(const Ordered& ordered, Gpu& gpu) {
  return with_room({{.type = TypeId::BigInt, .max_code = ordered.count}}, ordered, gpu);
}

void write_value(KernelWriter& out, const HeapColumn& column, const Code& code) {
  write_code(out, column.codes, code_words(column.encoding), "row", code);
}

// The first tiles take a row more each, until the rest divide evenly.
std::string write_tile(KernelWriter& out, u32 tiles) {
  out.line(R"(
let size: u32 = (end - first) / {0};
let larger: u32 = (end - first) % {0};
let in_larger: u32 = min(place - first, larger * (size + 1u));)",
           out.parameter(tiles));
  return "1u + in_larger / (size + 1u) + (place - first - in_larger) / max(size, 1u)";
}

std::string write_rank(KernelWriter& out, WindowKind kind, u32 tiles, const Ordered& ordered) {
  if (kind == WindowKind::RowNumber) return "1u + place - first";
  if (kind == WindowKind::Ntile) return write_tile(out, tiles);
  const std::string run = ordered.peers.write_run(out, "place");
  if (kind == WindowKind::DenseRank)
    return fmt::format("1u + {} - {}", run, ordered.peers.write_run(out, "first"));
  const std::string peer =
      ordered.peers.write_start(out, kind == WindowKind::CumeDist ? run + " + 1u" : run);
  return peer + (kind == WindowKind::Rank ? " + 1u - first" : " - first");
}

void write_pick(KernelWriter& out, const HeapArray& picks, const std::string& is_found,
                const std::string& place, const Ordered& ordered) {
  const std::string row = out.load(ordered.rows, choose(is_found, place, "0u"));
  out.line("{} = {};", out.element(picks, "row"),
           choose(is_found, row, fmt::format("{}u", kNoEntry)));
}

}  // namespace

Task<ColumnPtr> compute_ranks(WindowKind kind, i64 tiles, const Ordered& ordered, Gpu& gpu) {
  const bool is_share = kind == WindowKind::PercentRank || kind == WindowKind::CumeDist;
  const HeapColumn shares{{.type = TypeId::Double, .max_code = static_cast<u64>(ordinal_of(1.0))},
                          exponents_between(-bits_in(ordered.count), 1)};
  const HeapColumn column =
      is_share ? with_room(shares, ordered, gpu) : column_of_counts(ordered, gpu);
  KernelWriter out = open_places(ordered, gpu.limits());
  write_partition(out, ordered);
  const auto most_tiles = static_cast<u32>(std::min<i64>(tiles, ordered.count));
  Code code{out.let("u32", write_rank(out, kind, most_tiles, ordered))};
  if (is_share) {
    const std::string_view rows =
        kind == WindowKind::CumeDist ? "end - first" : "max(end - first - 1u, 1u)";
    code = {
        out.let("w64", fmt::format("double_ordinal(real_divide(real_of({}), real_of(widen({}))))",
                                   code.as_w64(), rows)),
        true};
  }
  write_value(out, column, code);
  co_await run_places(std::move(out), gpu);
  co_return column.with_rows(ordered.count);
}

Task<HeapArray> pick_nth(i64 number, bool from_end, const Frames& frames, const Ordered& ordered,
                         Gpu& gpu) {
  const HeapArray picks = gpu.allocate(ordered.count);
  KernelWriter out = open_places(ordered, gpu.limits());
  write_frame(out, frames);
  const std::string steps =
      out.parameter(number < 1 || number > ordered.count ? kNoEntry : static_cast<u32>(number));
  const std::string place = fmt::format("select(first + {0} - 1u, end - {0}, {1} != 0u)", steps,
                                        out.parameter(from_end ? 1 : 0));
  write_pick(out, picks, "(" + steps + " <= end - first)", place, ordered);
  co_await run_places(std::move(out), gpu);
  co_return picks;
}

// A contender is its place, and above that its sort words.
Task<HeapArray> pick_best(std::span<const physical::SortColumn> merits, const Frames& frames,
                          const Ordered& ordered, Gpu& gpu) {
  const HeapArray picks = gpu.allocate(ordered.count);
  const std::vector<physical::SortWord> words = physical::sort_words(merits, 0);
  const auto is_wide = [](const physical::SortWord& word) { return word.free_bits < 32; };
  Fold fold{Fold::Kind::Least,
            static_cast<u32>(1 + std::ssize(words) + std::ranges::count_if(words, is_wide))};
  fold.write_leaf = [&](KernelWriter& out) {
    Fold::Number number = {"place"};
    for (size_t index = words.size(); index-- > 0;) {
      const std::string word = write_sort_word(out, words[index], "row");
      number.push_back("low(" + word + ")");
      if (is_wide(words[index])) number.push_back("high(" + word + ")");
    }
    std::string is_null = "false";
    for (const physical::SortColumn& merit : merits)
      is_null = either(is_null, write_own_code(out, *merit.column, "row").null);
    for (std::string& word : number) word = choose(is_null, "0xffffffffu", word);
    return number;
  };
  fold.write_result = [&](KernelWriter& out, const Fold::Number& best) {
    write_pick(out, picks, fmt::format("({} != {}u)", best[0], kNoEntry), best[0], ordered);
  };
  co_await fold_frames(fold, frames, ordered, gpu);
  co_return picks;
}

Task<ColumnPtr> count_in_frames(ColumnPtr values, const Frames& frames, const Ordered& ordered,
                                Gpu& gpu) {
  const HeapColumn column = column_of_counts(ordered, gpu);
  if (!values || values->nulls() == 0) {
    KernelWriter out = open_places(ordered, gpu.limits());
    write_frame(out, frames);
    write_value(out, column, {"end - first"});
    co_await run_places(std::move(out), gpu);
    co_return column.with_rows(ordered.count);
  }
  Fold fold{Fold::Kind::Sum, 1};
  fold.write_leaf = [&](KernelWriter& out) {
    return Fold::Number{"u32(" + negated(write_own_code(out, *values, "row").null) + ")"};
  };
  fold.write_result = [&](KernelWriter& out, const Fold::Number& count) {
    write_value(out, column, {count[0]});
  };
  co_await fold_frames(fold, frames, ordered, gpu);
  co_return column.with_rows(ordered.count);
}

// The lowest word counts the values, and so never carries into their total.
Task<ColumnPtr> sum_in_frames(const AggregateCall& call, ColumnPtr values, const Frames& frames,
                              const Ordered& ordered, Gpu& gpu) {
  const Encoding& encoding = values->encoding();
  const Totals totals(call, encoding, values->exponents(), ordered.count);
  HeapColumn column = totals.column();
  if (!totals.fit() || column.exponents.non_finite || !make_nullable(column.encoding))
    throw Refusal{Guard::Precision, "its totals may be too large"};
  column = with_room(std::move(column), ordered, gpu);
  Fold fold{Fold::Kind::Sum, static_cast<u32>(1 + totals.digits())};
  fold.write_leaf = [&](KernelWriter& out) {
    const Code code = write_own_code(out, *values, "row");
    Fold::Number number;
    if (encoding.type.is_real()) {
      number = write_float_digits(out, {encoding, code}, totals.unit(), totals.digits());
    } else {
      const std::string ordinal = write_ordinal(out, encoding, code);
      number = {"low(" + ordinal + ")", "high(" + ordinal + ")"};
    }
    number.insert(number.begin(), "1u");
    for (std::string& word : number) word = choose(code.null, "0u", word);
    return number;
  };
  fold.write_result = [&](KernelWriter& out, const Fold::Number& total) {
    const Code code = totals.write_code(out, {total.begin() + 1, total.end()}, total[0]);
    write_value(out, column, or_null(out, code, column.encoding, "(" + total[0] + " == 0u)"));
  };
  co_await fold_frames(fold, frames, ordered, gpu);
  co_return column.with_rows(ordered.count);
}

}  // namespace sluice::gpu
