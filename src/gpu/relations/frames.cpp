#include "gpu/relations/frames.h"

#include <algorithm>
#include <limits>

#include "gpu/kernels/scan_writer.h"
#include "gpu/relations/probe.h"
#include "gpu/relations/rows.h"

namespace sluice::gpu {
namespace {

// No steps at all go as far as any can.
Task<Done> step_to_edge(const Edge& edge, bool is_end, const HeapArray& places,
                        const Ordered& ordered, Gpu& gpu) {
  const i64 most = ordered.count;
  const i64 steps = std::clamp(edge.steps.value_or(is_end ? most : -most), -most - 1, most - 1);
  KernelWriter out = open_places(ordered, gpu.limits());
  write_partition(out, ordered);
  out.line("let steps: i32 = i32({});", out.parameter(static_cast<u32>(steps + (is_end ? 1 : 0))));
  out.line("var edge: u32 = u32(max(i32(place) + steps, 0));");
  out.open("if ({} != 0u)", out.parameter(edge.steps && !edge.steps_by_rows ? 1 : 0));
  const std::string run = ordered.peers.write_run(out, "place");
  const std::string runs = out.load(ordered.peers.before, out.parameter(ordered.count));
  out.line("edge = {};", ordered.peers.write_start(
                             out, fmt::format("min(u32(max(i32({}) + steps, 0)), {})", run, runs)));
  out.close();
  out.line("{} = min(max(edge, first), end);", out.element(places, "place"));
  return run_places(std::move(out), gpu);
}

// A w64 that ascends with the places. NULL takes an extreme that no value has.
std::string write_position(KernelWriter& out, const Column& column, const Code& code,
                           const physical::SortColumn& order) {
  constexpr i64 kGreatest = std::numeric_limits<i64>::max();
  const Encoding& encoding = column.encoding();
  if (encoding.dictionary || encoding.base <= -kGreatest ||
      encoding.ordinal(encoding.max_code) >= kGreatest)
    throw Refusal{Guard::Precision, "a frame's bounds may need more than 64 bits"};
  const std::string ordinal = write_ordinal(out, encoding, code);
  const std::string flip = out.wide_parameter(order.descending ? ~u64{0} : 0);
  const std::string of_null = out.wide_parameter(order.nulls_first ? ~kGreatest : kGreatest);
  return out.let("w64", choose(code.null, of_null, fmt::format("xor64({}, {})", ordinal, flip)));
}

Task<Done> search_for_edge(const Edge& edge, bool is_end, const HeapArray& places,
                           const Ordered& ordered, Gpu& gpu) {
  const HeapArray keys = gpu.allocate(2 * u64{ordered.count});
  KernelWriter gather = open_places(ordered, gpu.limits());
  const Code key = write_own_code(gather, *edge.key.column, "row");
  write_code(gather, keys, 2, "place",
             {write_position(gather, *edge.key.column, key, edge.key), true});
  co_await run_places(std::move(gather), gpu);

  KernelWriter out = open_places(ordered, gpu.limits());
  write_partition(out, ordered);
  const Code code = write_own_code(out, *edge.bounds, "row");
  // Without a bound, the frame goes as far as the row's peers do.
  const std::string own = load_code(out, keys, true, "place").value;
  const std::string bound =
      out.let("w64", choose(code.null, own, write_position(out, *edge.bounds, code, edge.key)));
  out.line("var edge: u32 = first;\nvar beyond: u32 = end;");
  out.open("while (edge < beyond)");
  out.line("let middle: u32 = (edge + beyond) / 2u;");
  out.line("let before: bool = select(less64({0}, {1}), {2} != 0u, equal64({0}, {1}));",
           load_code(out, keys, true, "middle").value, bound, out.parameter(is_end ? 1 : 0));
  out.line("edge = select(edge, middle + 1u, before);\nbeyond = select(middle, beyond, before);");
  out.close();
  out.line("{} = edge;", out.element(places, "place"));
  co_return co_await run_places(std::move(out), gpu);
}

}  // namespace

KernelWriter open_places(const Ordered& ordered, const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("place", ordered.count);
  out.line("let row: u32 = {};", out.element(ordered.rows, "place"));
  return out;
}

void write_partition(KernelWriter& out, const Ordered& ordered) {
  const std::string run = ordered.partitions.write_run(out, "place");
  out.line("let first: u32 = {};", ordered.partitions.write_start(out, run));
  out.line("let end: u32 = {};", ordered.partitions.write_start(out, run + " + 1u"));
}

void write_frame(KernelWriter& out, const Frames& frames) {
  out.line("var first: u32 = {};", out.element(frames[0], "place"));
  out.line("var end: u32 = max(first, {});", out.element(frames[1], "place"));
}

Task<Done> run_places(KernelWriter out, Gpu& gpu) {
  out.close();
  return gpu.run(std::move(out).finish());
}

Task<Frames> find_frames(std::array<Edge, 2> edges, const Ordered& ordered, Gpu& gpu) {
  Frames frames;
  for (size_t side = 0; side < edges.size(); ++side) {
    frames[side] = gpu.allocate(ordered.count);
    const auto find = edges[side].bounds ? search_for_edge : step_to_edge;
    co_await find(edges[side], side == 1, frames[side], ordered, gpu);
  }
  co_return frames;
}

}  // namespace sluice::gpu
