#include "gpu/kernels/scan_loop.h"

#include <algorithm>

namespace sluice::gpu {
namespace {

void call_hook(const std::function<void()>& hook) {
  if (hook) hook();
}

bool is_computed(const ExprPtr& expr) { return expr->op != Op::Input; }

}  // namespace

// Whether there is a list is a parameter, since a moving literal may start or stop skipping.
std::string write_row_group(KernelWriter& out, const physical::Scan& scan) {
  const ConstantTable list =
      out.add_words(scan.row_groups ? std::span(*scan.row_groups) : std::span<const u32>());
  std::string row_group = out.var("u32", "item");
  out.line("if ({} != 0u) {{ {} = {}; }}", list.size, row_group, list.at("item"));
  return row_group;
}

ScanLoop::ScanLoop(KernelWriter& out, const physical::Scan& scan, bool bulky)
    : out_(out), scan_(scan) {
  unsigned row_bytes = 0;
  for (const physical::Leaf& leaf : scan.leaves) {
    has_sets_ |= leaf.set.has_value();
    if (std::ranges::find(columns_, leaf.column) != columns_.end()) continue;
    columns_.push_back(leaf.column);
    row_bytes += leaf.column->codes().width();
  }
  std::ranges::stable_sort(columns_, std::greater{},
                           [](const ColumnPtr& column) { return column->codes().width(); });
  // About 48 bytes in flight for each thread keep an H100's memory busy.
  bulky |= row_bytes > 16 || std::ranges::count_if(scan.filters, is_computed) > 1;
  rows_per_load_ = row_bytes <= 3 ? 16 : 8;
  if (bulky) rows_per_load_ /= 2;
}

void ScanLoop::write(const Hooks& hooks) {
  out_.bind("table", Scratch::Table, Binding::Access::Atomic);
  if (has_sets_) out_.bind("sets", Scratch::Sets, Binding::Access::Read);
  out_.line("var failed: u32 = 0u;");
  const auto [first_item, items] = bind_columns();
  out_.line("let end_item: u32 = {} + {} * (group_index + 1u) / group_count;", first_item, items);
  out_.open("for (var item: u32 = {} + {} * group_index / group_count; item < end_item; item++)",
            first_item, items);
  out_.line("let group_row: u32 = {} * {}u;", write_row_group(out_, scan_), kRowGroupRows);
  out_.line("let end_row: u32 = min(group_row + {}u, {});", kRowGroupRows,
            out_.parameter(scan_.rows));
  call_hook(hooks.before_row_group);
  out_.open(
      "for (var first_row: u32 = group_row + local_index * {}u; first_row < end_row; first_row += "
      "{}u)",
      rows_per_load_, rows_per_load_ * out_.threads());
  write_loads();
  out_.line("let rows_left: u32 = end_row - first_row;");
  call_hook(hooks.before_rows);
  out_.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", rows_per_load_);
  hooks.row();
  out_.close();
  call_hook(hooks.after_rows);
  out_.close();
  call_hook(hooks.after_row_group);
  out_.close();
  out_.line("if (failed != 0u) {{ atomic_max(table[{}u], failed); }}", kFailedRowWord);
}

u32 ScanLoop::words_per_load(size_t column) const {
  return rows_per_load_ * columns_[column]->codes().width() / 4;
}

// Where bindings run out, the narrowest columns share the last, since they are copied into it.
std::pair<std::string, std::string> ScanLoop::bind_columns() {
  const size_t free = out_.free_bindings();
  const size_t alone = columns_.size() <= free ? columns_.size() : free - 1;
  std::vector<ScanColumn> inputs;
  size_t binding = 0;
  for (size_t index = 0; index < columns_.size(); ++index) {
    const bool packed = index >= alone;
    const Source source{fmt::format("column{}", std::min(index, alone)),
                        std::min(words_per_load(packed ? columns_.size() - 1 : index), 4U)};
    if (index <= alone) binding = out_.bind_columns(source.array, source.element_words);
    sources_.push_back(source);
    inputs.push_back({columns_[index], binding, packed});
  }
  const std::vector<std::string> slice = out_.take_slices_of(scan_, std::move(inputs));
  for (size_t index = 0; index < columns_.size(); ++index)
    sources_[index].origin = slice[2 + index];
  return {slice[0], slice[1]};
}

void ScanLoop::write_loads() {
  for (size_t index = 0; index < columns_.size(); ++index) {
    const auto& [array, each, origin] = sources_[index];
    const u32 words = words_per_load(index);
    out_.line("var words{}: array<u32, {}>;", index, words);
    for (u32 load = 0; load < words / each; ++load) {
      const std::string loaded = out_.let(each == 1 ? "u32" : fmt::format("u32x{}", each),
                                          fmt::format("{}[{} + first_row / {}u * {}u + {}u]", array,
                                                      origin, rows_per_load_, words / each, load));
      for (u32 lane = 0; lane < each; ++lane) {
        const std::string part = each == 1 ? "" : std::string{'.', "xyzw"[lane]};
        out_.line("words{}[{}] = {}{};", index, (load * each) + lane, loaded, part);
      }
    }
  }
}

Code ScanLoop::code_of(const ColumnPtr& column) {
  const auto index = std::ranges::find(columns_, column) - columns_.begin();
  const unsigned width = column->codes().width();
  Code code{.wide = width == 8};
  if (code.wide) {
    code.value =
        out_.let("w64", fmt::format("wide(words{0}[2u * r], words{0}[2u * r + 1u])", index));
  } else {
    code.value =
        out_.let("u32", fmt::format("(words{0}[r / {1}u] >> (r % {1}u * {2}u)) & {3}u", index,
                                    4 / width, 8 * width, ~u32{0} >> (32 - (8 * width))));
  }
  code.null = write_is_code(out_, code, column->encoding().null_code);
  return code;
}

std::string write_is_code(KernelWriter& out, const Code& code, std::optional<u64> wanted) {
  if (!wanted) return "false";
  return out.let(
      "bool", code.wide
                  ? fmt::format("equal64({}, {})", code.value, out.wide_parameter(*wanted))
                  : fmt::format("{} == {}", code.value, out.parameter(static_cast<u32>(*wanted))));
}

}  // namespace sluice::gpu
