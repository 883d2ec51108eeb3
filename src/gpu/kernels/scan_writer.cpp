#include "gpu/kernels/scan_writer.h"

#include <algorithm>

namespace sluice::gpu {
namespace {

void call_hook(const std::function<void()>& hook) {
  if (hook) hook();
}

bool is_computed(const ExprPtr& expr) { return expr->op != Op::Input; }

}  // namespace

u32 staging_words(const plan::Scan& scan, const Limits& limits) {
  const auto looks_up = [](const plan::Leaf& leaf) { return leaf.lookup != nullptr; };
  return std::ranges::any_of(scan.leaves, looks_up) ? std::min(limits.workgroup_bytes / 32, 4096U)
                                                    : 0;
}

// Whether there is a list is a parameter, since a moving literal may start or stop skipping.
std::string write_row_group(KernelWriter& out, const plan::Scan& scan) {
  const ConstantTable list =
      out.add_words(scan.row_groups ? std::span(*scan.row_groups) : std::span<const u32>());
  std::string row_group = out.var("u32", "item");
  out.line("if ({} != 0u) {{ {} = {}; }}", list.size, row_group, list.at("item"));
  return row_group;
}

std::string write_ordinal(KernelWriter& out, const Encoding& encoding, const Code& code) {
  std::string offset = code.as_w64();
  if (encoding.stride != 1)
    offset = fmt::format("mul64({}, {})", offset, out.wide_parameter(encoding.stride));
  return out.let("w64", fmt::format("add64({}, {})", offset,
                                    out.wide_parameter(static_cast<u64>(encoding.base))));
}

ScanWriter::ScanWriter(KernelWriter& out, const plan::Scan& scan, bool bulky)
    : out_(out), scan_(scan), leaf_codes_(scan.leaves.size()) {
  unsigned row_bytes = 0;
  for (const plan::Leaf& leaf : scan.leaves) {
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

void ScanWriter::write(const Hooks& hooks) {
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
  write_row(hooks);
  out_.close();
  call_hook(hooks.after_rows);
  out_.close();
  call_hook(hooks.after_row_group);
  out_.close();
  out_.line("if (failed != 0u) {{ atomic_max(table[{}u], failed); }}", kFailedRowWord);
}

u32 ScanWriter::words_per_load(size_t column) const {
  return rows_per_load_ * columns_[column]->codes().width() / 4;
}

// Where bindings run out, the narrowest columns share the last, since they are copied into it.
std::pair<std::string, std::string> ScanWriter::bind_columns() {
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

void ScanWriter::write_loads() {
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

void ScanWriter::write_row(const Hooks& hooks) {
  std::string live = "(r < rows_left)";
  std::string error = "false";
  for (const ExprPtr& filter : scan_.filters) {
    const Value truth = value(*filter);
    live =
        out_.let("bool", both(live, either(truth.error, both(truth.value, negated(truth.null)))));
    error = either(error, truth.error);
  }
  out_.open("if ({})", live);
  fail_or(error, hooks.live_row);
  out_.close();
}

void ScanWriter::fail_or(const std::string& condition, const std::function<void()>& then) {
  if (condition == "false") {
    then();
    return;
  }
  out_.open("if ({})", condition);
  out_.line("failed = max(failed, ~(first_row + r));");
  out_.otherwise();
  then();
  out_.close();
}

Code ScanWriter::column_code(const ColumnPtr& column) {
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
  code.null = is_code(code, column->encoding().null_code);
  return code;
}

std::string ScanWriter::is_code(const Code& code, std::optional<u64> wanted) {
  if (!wanted) return "false";
  return out_.let(
      "bool", code.wide
                  ? fmt::format("equal64({}, {})", code.value, out_.wide_parameter(*wanted))
                  : fmt::format("{} == {}", code.value, out_.parameter(static_cast<u32>(*wanted))));
}

const Code& ScanWriter::leaf_code(size_t index) {
  std::optional<Code>& known = leaf_codes_[index];
  if (known) return *known;
  const plan::Leaf& leaf = scan_.leaves[index];
  const Code stored = column_code(leaf.column);
  if (!leaf.lookup) return known.emplace(stored);

  const plan::Lookup& lookup = *leaf.lookup;
  std::string piece = stored.value;
  if (!lookup.edges.empty())
    piece = write_search(out_, out_.add_table(lookup.edges, stored.wide ? 8 : 4), piece);
  Code code{.wide = lookup.codes.width() == 8};
  code.value = out_.let(code.wide ? "w64" : "u32", out_.add_table(lookup.codes).at(piece));
  if (leaf.facts.nullable) code.null = is_code(code, leaf.encoding.null_code);
  code.error = is_code(code, lookup.error_code);
  return known.emplace(std::move(code));
}

Value ScanWriter::range_value(const plan::Leaf& leaf) {
  const plan::CodeRange& range = leaf.range.value();
  const Code code = column_code(leaf.column);
  std::string inside;
  if (code.wide) {
    const std::string low = out_.wide_parameter(range.low);
    inside = fmt::format("!below64({}, sub64({}, {}))", out_.wide_parameter(range.span), code.value,
                         low);
  } else {
    const std::string low = out_.parameter(static_cast<u32>(range.low));
    inside =
        fmt::format("{} - {} <= {}", code.value, low, out_.parameter(static_cast<u32>(range.span)));
  }
  std::string truth =
      fmt::format("({}) != ({} != 0u)", inside, out_.parameter(range.outside ? 1 : 0));
  if (range.on_null) truth = choose(code.null, *range.on_null ? "true" : "false", truth);
  return {TypeId::Boolean, out_.let("bool", truth), range.on_null ? "false" : code.null, "false",
          leaf.facts};
}

std::string ScanWriter::write_membership(const text::DocumentSetPtr& set,
                                         const std::string& member) {
  return fmt::format("(((sets[{0} + {1} / 32u] >> ({1} % 32u)) & 1u) != 0u)", out_.add_set(set),
                     member);
}

Value ScanWriter::set_value(size_t index) {
  const plan::Leaf& leaf = scan_.leaves[index];
  const Code code = column_code(leaf.column);
  const std::string member = write_membership(leaf.set->codes, code.value);
  const std::string truth =
      fmt::format("{} != ({} != 0u)", member, out_.parameter(leaf.set->outside ? 1 : 0));
  return {TypeId::Boolean, out_.let("bool", truth), code.null, "false", leaf.facts};
}

Value ScanWriter::leaf_value(size_t index, Type type) {
  const plan::Leaf& leaf = scan_.leaves[index];
  if (leaf.range) return range_value(leaf);
  if (leaf.set) return set_value(index);
  require_kernel_value(type, leaf.facts);
  if (leaf.encoding.dictionary) throw plan::without_codes(type);
  const Code& code = leaf_code(index);
  std::string value = write_ordinal(out_, leaf.encoding, code);
  if (type.id == TypeId::Boolean) value = fmt::format("!is_zero({})", value);
  if (type.is_real())
    value = fmt::format("{}_at({})", type.id == TypeId::Float ? "float" : "double", value);
  return {type, out_.let(kernel_type(type), value), code.null, code.error, leaf.facts};
}

Value ScanWriter::value(const Expr& expr) try {
  if (expr.op == Op::Input) return leaf_value(expr.index, expr.type);
  std::vector<Value> args;
  args.reserve(expr.args.size());
  for (const ExprPtr& arg : expr.args) args.push_back(value(*arg));
  return write_operator(out_, expr, args);
} catch (Refusal& refusal) {
  // Text as it is stored is not at fault, but what is done with it.
  const bool is_operand = expr.type.id == TypeId::Text && expr.args.empty();
  if (!refusal.culprit && !is_operand) refusal.culprit = scan_.source_of(expr);
  throw;
}

Code ScanWriter::code(const plan::Operand& operand) {
  if (operand.leaf) return leaf_code(*operand.leaf);
  const Encoding& encoding = operand.encoding;
  const Value computed = value(*operand.expr);
  std::string code = fmt::format("sub64({}, {})", computed.ordinal(),
                                 out_.wide_parameter(static_cast<u64>(encoding.base)));
  if (computed.null != "false")
    code = choose(computed.null, out_.wide_parameter(encoding.null_code.value_or(0)), code);
  const bool wide = encoding.width() == 8;
  return {wide ? out_.let("w64", code) : out_.let("u32", "low(" + code + ")"), wide, computed.null,
          computed.error};
}

}  // namespace sluice::gpu
