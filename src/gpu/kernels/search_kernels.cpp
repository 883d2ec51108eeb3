#include "gpu/kernels/search_kernels.h"

namespace sluice::gpu {
namespace {

constexpr u32 kStagedTableWords = 2048;
// The kernels spell these out.
static_assert(kLeastThreads == 256 && text::kStripeDocuments == 512 && text::kBlockStripes == 32 &&
              text::kBins == 128 && text::Corpus::kUnitBytes == 16);

// Opens the loop over a chunk's work, of which each of its items has `parts`.
void open_chunk(KernelWriter& out, u32 parts, bool has_text) {
  out.bind_columns("strings", 1);
  if (has_text) out.bind_columns("text", 4);
  out.line("let first_item: u32 = {};", out.parameter(0));
  out.open("for (var part: u32 = group_index; part < {} * {}u; part += group_count)",
           out.parameter(0), parts);
  out.line("let start: u32 = strings[part / {}u];", parts);
}

// Writes `step` for each byte of `text[at]`, in order, with the byte as `byte`.
void for_each_byte(KernelWriter& out, std::string_view step) {
  out.line("let unit: u32x4 = text[at];");
  for (const char lane : std::string_view("xyzw")) {
    out.open("unrolled for (var b: u32 = 0u; b < 4u; b++)");
    out.line("let byte: u32 = (unit.{} >> (8u * b)) & 255u;", lane);
    out.line("{}", step);
    out.close();
  }
}

}  // namespace

// A workgroup takes 32 documents, and eight threads share each. A bin of the histograms is two
// words of workgroup memory: the documents that have counted to one, and those that have to two.
KernelCall write_sign_kernel(const text::Corpus& corpus, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  open_chunk(out, text::kStripeWords, true);
  out.bind("matrices", Scratch::Output, Binding::Access::Write);
  out.add_workgroup_array("bins", 2 * text::kBins);
  out.line(R"(
atomic_store(bins[local_index], 0u);
barrier();
let place: u32 = 4u * start + part % 16u * 32u + local_index / 8u;
let bit: u32 = 1u << (local_index / 8u);
let end: u32 = start + strings[place + 1u];)");
  out.open("for (var at: u32 = start + strings[place] + local_index % 8u; at < end; at += 8u)");
  for_each_byte(out, R"(
let small: u32 = select(byte, byte + 32u, byte - 65u < 26u);
let bin: u32 = 2u * select(small, (byte & 31u) | ((byte & 32u) << 1u), byte >= 128u);
if (byte != 255u && (atomic_load(bins[bin + 1u]) & bit) == 0u) {
  if ((atomic_or(bins[bin], bit) & bit) != 0u) { atomic_or(bins[bin + 1u], bit); }
})");
  out.close();
  out.line(R"(
barrier();
if (local_index < {0}) {{
  let merged: u32 = 256u / {0};
  var row: u32 = 0u;
  for (var i: u32 = 0u; i < merged; i++) {{ row |= atomic_load(bins[local_index * merged + i]); }}
  matrices[(part / 16u * {0} + local_index) * 16u + part % 16u] = row;
}}
barrier();)",
           out.parameter(text::frequency_rows(corpus)));
  out.close();
  KernelCall call = std::move(out).finish(text::kStripeWords);
  call.most_items_each = 16;
  return call;
}

// A workgroup takes a block, and a thread two words of its columns.
KernelCall write_filter_kernel(const physical::SearchProgram& program, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  open_chunk(out, 1, false);
  out.bind("sets", Scratch::Sets, Binding::Access::Write);
  out.add_workgroup_array("marks", 512);
  const ConstantTable keys = out.add_words(program.filter.keys);
  out.line(R"(
let block: u32 = 4u * start;
atomic_store(marks[local_index], 0u);
atomic_store(marks[local_index + 256u], 0u);
barrier();
for (var word: u32 = local_index; word < 512u; word += 256u) {{
  let first_row: u32 = strings[block + word / 16u];
  let rows: u32 = (strings[block + word / 16u + 1u] - first_row) / 16u;
  var passed: u32 = 0u;
  var lacking: u32 = 0u;
  for (var k: u32 = 0u; k < {0} && rows != 0u; k++) {{
    let key: u32 = {1};
    lacking |= ~strings[block + first_row + (((key & {2}u) * rows) >> {3}u) * 16u + word % 16u];
    if (key > {2}u) {{
      passed |= ~lacking;
      lacking = 0u;
    }}
  }}
  if (strings[block] == {4}u) {{
    atomic_store(marks[word], passed);
    passed = 0u;
  }}
  while (passed != 0u) {{
    let column: u32 = 32u * word + popcount(~passed & (passed - 1u));
    let document: u32 = (strings[block + {4}u + column / 2u] >> (column % 2u * 16u)) & 65535u;
    atomic_or(marks[document / 32u], 1u << (document % 32u));
    passed &= passed - 1u;
  }}
}}
barrier();
for (var word: u32 = local_index; word < 512u; word += 256u) {{
  let at: u32 = (first_item + part) * 512u + word;
  if (at < {5}) {{ sets[at] = atomic_load(marks[word]); }}
}})",
           keys.size, keys.at("k"), ~text::SignatureFilter::kLast, text::kKeyBits,
           text::SignatureBlock::kOrderWord,
           out.parameter(program.corpus->stripes() * text::kStripeWords));
  out.close();
  KernelCall call = std::move(out).finish();
  call.most_items_each = 16;
  return call;
}

// A workgroup takes a stripe. Where a match is short, candidates are cut into chunks of one size
// that overlap by its length, so threads have equal work however long each document is.
KernelCall write_verify_kernel(const physical::SearchProgram& program,
                               const text::Automaton& automaton, const Limits& limits) {
  const bool is_local = automaton.longest_match.has_value();
  const u32 overlap = is_local ? ceil_div(std::max(*automaton.longest_match, 1U) - 1, 16U) : 0;
  // Few candidates would leave most threads idle, unless chunks are short.
  const u32 short_chunk = (program.passing.bytes < 0.5 ? 3 : 8) * std::max(overlap, 1U);
  const u32 chunk = is_local ? short_chunk : text::Corpus::kLongestOnGpu;

  KernelWriter out(kLeastThreads, limits, kStagedTableWords);
  open_chunk(out, 1, true);
  out.bind("sets", Scratch::Sets, Binding::Access::Write);
  out.add_workgroup_array("found", 17);
  out.add_workgroup_array("listed", 512);
  const std::string_view table =
      out.add_table(std::vector<u64>(automaton.table.begin(), automaton.table.end()), 4).array;
  // The last word of `found` counts chunks above its lowest 10 bits, and candidates in them. So one
  // addition gives a candidate both its first chunk and its place, and the list is in order of
  // both.
  out.line(R"(
let first_document: u32 = (first_item + part) * 512u;
let chunk: u32 = {0};
let overlap: u32 = {1};
if (local_index < 17u) {{ atomic_store(found[local_index], 0u); }}
barrier();
unrolled for (var side: u32 = 0u; side < 2u; side++) {{
  let own: u32 = side * 256u + local_index;
  var wanted: bool = first_document + own < {2};
  if ({3} != 0u) {{ wanted = ((sets[(first_document + own) / 32u] >> (own % 32u)) & 1u) != 0u; }}
  if (wanted) {{
    let units: u32 = strings[4u * start + own + 1u] - strings[4u * start + own];
    let chunks: u32 = (max(units, overlap + 1u) - overlap + chunk - 1u) / chunk;
    let before: u32 = atomic_add(found[16], chunks * 1024u + 1u);
    atomic_store(listed[before % 1024u], before / 1024u * 1024u + own);
  }}
}}
barrier();
let totals: u32 = atomic_load(found[16]);)",
           out.parameter(chunk), out.parameter(overlap), out.parameter(program.corpus->size()),
           out.parameter(program.candidates ? 1 : 0));
  out.open("for (var task: u32 = local_index; task < totals / 1024u; task += 256u)");
  out.line(R"(
var place: u32 = 0u;
for (var span: u32 = totals % 1024u; span > 1u; span -= span / 2u) {{
  if (atomic_load(listed[place + span / 2u]) / 1024u <= task) {{ place += span / 2u; }}
}}
let entry: u32 = atomic_load(listed[place]);
let owner: u32 = entry % 1024u;
let first: u32 = start + strings[4u * start + owner] + (task - entry / 1024u) * chunk;
let end: u32 = min(first + chunk + overlap, start + strings[4u * start + owner + 1u]);
var state: u32 = {};)",
           out.parameter(automaton.start));
  out.open("for (var at: u32 = first; at < end && state >= {}; at++)",
           out.parameter(automaton.first_open));
  for_each_byte(out, fmt::format("state = {0}[state + {0}[byte]];", table));
  out.close();
  out.line("if ({}[state + {}u] != 0u) {{ atomic_or(found[owner / 32u], 1u << (owner % 32u)); }}",
           table, text::Automaton::kVerdict);
  out.close();
  out.line(R"(
barrier();
if (local_index < 16u) {{ sets[first_document / 32u + local_index] = atomic_load(found[local_index]); }})");
  out.close();
  KernelCall call = std::move(out).finish();
  call.most_items_each = 2;
  return call;
}

}  // namespace sluice::gpu
