#include "gpu/kernels/scan_writer.h"

#include <algorithm>
#include <tuple>

namespace sluice::gpu {
namespace {

bool same_range(const physical::CodeRange& a, const physical::CodeRange& b) {
  return std::tie(a.low, a.span, a.outside, a.on_null) ==
         std::tie(b.low, b.span, b.outside, b.on_null);
}

// Zero unless the filter is a test of a set.
size_t words_of_set(const Expr& filter, const physical::Scan& scan) {
  if (filter.op != Op::Input) return 0;
  const std::optional<physical::CodeSet>& set = scan.leaves[filter.index].set;
  return set ? set->codes->words.size() : 0;
}

// Whether reading it probes a hash table, and its youngest index, or zero without one.
using Probes = std::pair<bool, u64>;

Probes probes_of(const Column& column) {
  const DeviceCodes* const codes = DeviceCodes::of(column);
  if (codes == nullptr || !codes->map.index) return {};
  Probes own{codes->map.index->kind == KeyIndex::Kind::HashTable, codes->map.index->age + 1};
  for (const ProbeKey& key : codes->map.keys) own.first |= probes_of(*key.column).first;
  return own;
}

Probes probes_of(const Expr& filter, const physical::Scan& scan) {
  if (filter.op == Op::Input) return probes_of(*scan.leaves[filter.index].column);
  Probes all;
  for (const ExprPtr& arg : filter.args) {
    const auto [hashes, age] = probes_of(*arg, scan);
    all = {all.first || hashes, std::max(all.second, age)};
  }
  return all;
}

}  // namespace

u32 staging_words(const physical::Scan& scan, const Limits& limits) {
  const auto looks_up = [](const physical::Leaf& leaf) { return leaf.lookup != nullptr; };
  return std::ranges::any_of(scan.leaves, looks_up) ? std::min(limits.workgroup_bytes / 32, 4096U)
                                                    : 0;
}

std::string write_ordinal(KernelWriter& out, const Encoding& encoding, const Code& code) {
  std::string offset = code.as_w64();
  if (encoding.stride != 1)
    offset = fmt::format("mul64({}, {})", offset, out.wide_parameter(encoding.stride));
  return out.let("w64", fmt::format("add64({}, {})", offset,
                                    out.wide_parameter(static_cast<u64>(encoding.base))));
}

ScanWriter::ScanWriter(KernelWriter& out, ScanLoop& loop, const physical::Scan& scan)
    : out_(out), loop_(loop), scan_(scan), leaf_codes_(scan.leaves.size()) {}

// Linked charts repeat each other's brushes, so a range is tested once for all of them.
Value ScanWriter::filter_value(const Expr& filter, RangeTests* known) {
  if (known == nullptr || filter.op != Op::Input) return value(filter);
  const physical::Leaf& leaf = scan_.leaves[filter.index];
  if (!leaf.range) return value(filter);
  for (const auto& [earlier, truth] : *known) {
    if (earlier->column == leaf.column && same_range(*earlier->range, *leaf.range)) return truth;
  }
  return known->emplace_back(&leaf, value(filter)).second;
}

void ScanWriter::if_live(const std::function<void()>& then, RangeTests* known) {
  std::string live = "(r < rows_left)";
  std::string error = "false";
  // Scattered reads of a set are a scan's slowest, so the largest come last, for the rows left.
  // Probes come after those, and those of hash tables last.
  std::vector<ExprPtr> filters = scan_.filters;
  const auto set_words = [this](const ExprPtr& filter) { return words_of_set(*filter, scan_); };
  std::ranges::stable_sort(filters, {}, [&](const ExprPtr& filter) {
    return std::tuple(probes_of(*filter, scan_), set_words(filter));
  });
  for (const ExprPtr& filter : filters) {
    loop_.set_live(live);
    const Value truth =
        set_words(filter) != 0 ? set_value(filter->index, live) : filter_value(*filter, known);
    live =
        out_.let("bool", both(live, either(truth.error, both(truth.value, negated(truth.null)))));
    error = either(error, truth.error);
  }
  loop_.set_live("true");
  out_.open("if ({})", live);
  fail_or(error, then);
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

const Code& ScanWriter::leaf_code(size_t index) {
  std::optional<Code>& known = leaf_codes_[index];
  if (known) return *known;
  const physical::Leaf& leaf = scan_.leaves[index];
  const Code stored = loop_.code_of(leaf.column);
  if (!leaf.lookup) return known.emplace(stored);

  const physical::Lookup& lookup = *leaf.lookup;
  std::string piece = stored.value;
  if (!lookup.edges.empty())
    piece = out_.search(out_.add_table(lookup.edges, stored.wide ? 8 : 4), piece);
  Code code{.wide = lookup.codes.width() == 8};
  code.value = out_.let(code.wide ? "w64" : "u32", out_.add_table(lookup.codes).at(piece));
  if (leaf.bounds.nullable) code.null = write_is_code(out_, code, leaf.encoding.null_code);
  code.error = write_is_code(out_, code, lookup.error_code);
  return known.emplace(std::move(code));
}

Value ScanWriter::range_value(const physical::Leaf& leaf) {
  const physical::CodeRange& range = leaf.range.value();
  const Code code = loop_.code_of(leaf.column);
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
          leaf.bounds};
}

std::string ScanWriter::write_membership(const text::DocumentSetPtr& set,
                                         const std::string& member) {
  return fmt::format("(((sets[{0} + {1} / 32u] >> ({1} % 32u)) & 1u) != 0u)", out_.add_set(set),
                     member);
}

Value ScanWriter::set_value(size_t index, const std::string& matters) {
  const physical::Leaf& leaf = scan_.leaves[index];
  const Code code = loop_.code_of(leaf.column);
  const std::string member =
      write_membership(leaf.set->codes, out_.let("u32", choose(matters, code.value, "0u")));
  const std::string truth =
      fmt::format("{} != ({} != 0u)", member, out_.parameter(leaf.set->outside ? 1 : 0));
  return {TypeId::Boolean, out_.let("bool", truth), code.null, "false", leaf.bounds};
}

Value ScanWriter::leaf_value(size_t index, Type type) {
  const physical::Leaf& leaf = scan_.leaves[index];
  if (leaf.range) return range_value(leaf);
  if (leaf.set) return set_value(index, "true");
  require_kernel_value(type, leaf.bounds);
  if (leaf.encoding.dictionary) throw physical::without_codes(type);
  const Code& code = leaf_code(index);
  std::string value = write_ordinal(out_, leaf.encoding, code);
  if (type.id == TypeId::Boolean) value = fmt::format("!is_zero({})", value);
  if (type.is_real())
    value = fmt::format("{}_at({})", type.id == TypeId::Float ? "float" : "double", value);
  return {type, out_.let(kernel_type(type), value), code.null, code.error, leaf.bounds};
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

Code ScanWriter::code(const physical::Operand& operand) {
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
