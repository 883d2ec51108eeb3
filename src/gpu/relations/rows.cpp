#include "gpu/relations/rows.h"

#include "gpu/jobs.h"
#include "gpu/relations/arrays.h"

namespace sluice::gpu {

bool RowProgram::can_fail() const {
  const auto fails = [this](const ExprPtr& expr) { return scan.bounds_of(*expr).can_fail; };
  return std::ranges::any_of(scan.filters, fails) ||
         std::ranges::any_of(operands, fails, &physical::Operand::expr);
}

Refusal for_failed_row() { return {Guard::Divergence, "a row fails"}; }

Task<Done> run_checked(const RowProgram& program, KernelCall call, Gpu& gpu) {
  if (!program.can_fail()) co_return co_await gpu.run(std::move(call));
  gpu.reserve_zeros(Scratch::Table, kHeaderWords);
  co_await gpu.run(std::move(call));
  std::array<u32, kHeaderWords> header{};
  std::vector<Gpu::Read> reads(1, {Scratch::Table, 0, header});
  co_await gpu.read(std::move(reads));
  if (failed_row_in(header)) throw for_failed_row();
  co_return Done{};
}

void write_marks(KernelWriter& out, const HeapArray& bitmap, std::string_view bits) {
  out.line("if ({1} != 0u) {{ atomic_or({0}, {1} << (first_row % 32u)); }}",
           out.element(bitmap, "first_row / 32u * 2u"), bits);
}

void write_code(KernelWriter& out, const HeapArray& codes, u32 words, const std::string& place,
                const Code& code) {
  if (words == 1) {
    out.line("{} = low({});", out.element(codes, place), code.as_w64());
    return;
  }
  out.line("{} = low({});", out.element(codes, "2u * " + place), code.as_w64());
  out.line("{} = high({});", out.element(codes, "2u * " + place + " + 1u"), code.as_w64());
}

Task<Marks> mark_live_rows(const RowProgram& program, Gpu& gpu) {
  Marks marks;
  marks.bitmap = co_await zeros(ranked_words(program.scan.rows), gpu);
  if (program.scan.group_count() == 0) co_return marks;
  KernelWriter out(kLeastThreads, gpu.limits(), staging_words(program.scan, gpu.limits()));
  out.bind_heap(Binding::Access::Atomic);
  ScanLoop loop(out, program.scan, false);
  ScanWriter scan(out, loop, program.scan);
  const ScanLoop::Hooks hooks{.before_rows = [&] { out.line("var bits: u32 = 0u;"); },
                              .row = [&] { scan.if_live([&] { out.line("bits |= 1u << r;"); }); },
                              .after_rows = [&] { write_marks(out, marks.bitmap, "bits"); }};
  loop.write_in_any_order(hooks);
  co_await run_checked(program, std::move(out).finish(), gpu);
  co_await rank_bits(marks.bitmap, gpu);
  const HeapPlace total{marks.bitmap, marks.bitmap->words - 1};
  marks.count = co_await read_word(total, gpu);
  co_return marks;
}

Task<Marks> mark_listed_rows(std::span<const u32> rows, u32 of, Gpu& gpu) {
  Marks marks{.count = static_cast<u32>(rows.size())};
  marks.bitmap = co_await zeros(ranked_words(of), gpu);
  const HeapArray listed = gpu.allocate(rows.size());
  gpu.write(listed, rows);
  KernelWriter out(kLeastThreads, gpu.limits());
  out.bind_heap(Binding::Access::Atomic);
  out.open_grid_loop("i", marks.count);
  out.line("let first_row: u32 = {};", out.load(listed, "i"));
  write_marks(out, marks.bitmap, "1u");
  out.close();
  co_await gpu.run(std::move(out).finish());
  co_await rank_bits(marks.bitmap, gpu);
  co_return marks;
}

Task<std::vector<HeapArray>> write_operands(const RowProgram& program, const Marks* marks,
                                            Gpu& gpu) {
  const u32 count = marks != nullptr ? marks->count : program.scan.rows;
  std::vector<HeapArray> columns;
  // A row without a match reads the first code, so there always is one.
  for (const physical::Operand& operand : program.operands)
    columns.push_back(gpu.allocate(u64{std::max(count, 1U)} * code_words(operand.encoding)));
  if (count == 0 || columns.empty()) co_return columns;

  KernelWriter out(kLeastThreads, gpu.limits(), staging_words(program.scan, gpu.limits()));
  out.bind_heap(Binding::Access::Write);
  ScanLoop loop(out, program.scan, true);
  ScanWriter scan(out, loop, program.scan);
  std::string word;
  ScanLoop::Hooks hooks;
  hooks.wants_rows = [&](u32 rows) {
    if (marks == nullptr) return std::string("true");
    word = out.load(marks->bitmap, "first_row / 32u * 2u");
    out.line("let bits: u32 = ({} >> (first_row % 32u)) & {}u;", word, (1U << rows) - 1);
    return std::string("bits != 0u");
  };
  hooks.before_rows = [&] {
    out.line("var place: u32 = {};", marks != nullptr
                                         ? write_bit_rank(out, marks->bitmap, "first_row", word)
                                         : "first_row");
  };
  hooks.row = [&] {
    out.open("if ({})", marks != nullptr ? "((bits >> r) & 1u) != 0u" : "r < rows_left");
    std::vector<Code> codes;
    std::string error = "false";
    for (const physical::Operand& operand : program.operands)
      error = either(error, codes.emplace_back(scan.code(operand)).error);
    scan.fail_or(error, [&] {
      for (size_t at = 0; at < codes.size(); ++at)
        write_code(out, columns[at], code_words(program.operands[at].encoding), "place", codes[at]);
    });
    out.line("place++;");
    out.close();
  };
  loop.write_in_any_order(hooks);
  co_await run_checked(program, std::move(out).finish(), gpu);
  co_return columns;
}

}  // namespace sluice::gpu
