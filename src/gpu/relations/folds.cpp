#include "gpu/relations/folds.h"

namespace sluice::gpu {
namespace {

constexpr u32 kFanOut = 4;

// A number in variables, into which nodes of the tree are folded. Levels follow each other there.
class Folder {
 public:
  Folder(KernelWriter& out, const Fold& fold, HeapArray tree)
      : out_(out), fold_(fold), tree_(std::move(tree)) {
    for (u32 word = 0; word < fold.words; ++word)
      number.push_back(out.var("u32", fold.kind == Fold::Kind::Sum ? "0u" : "0xffffffffu"));
  }

  void take(const std::string& node) {
    Fold::Number own;
    for (u32 word = 0; word < fold_.words; ++word)
      own.push_back(out_.load(tree_, fmt::format("({}) * {}u + {}u", node, fold_.words, word)));
    fold_.kind == Fold::Kind::Sum ? add(own) : lower_to(own);
  }

  Fold::Number number;

 private:
  void add(const Fold::Number& other) {
    std::string carry = "0u";
    for (size_t word = 0; word < other.size(); ++word) {
      const std::string sum =
          out_.let("w64", fmt::format("add64(add64(widen({}), widen({})), widen({}))", number[word],
                                      other[word], carry));
      out_.line("{} = low({});", number[word], sum);
      carry = "high(" + sum + ")";
    }
  }

  void lower_to(const Fold::Number& other) {
    std::string less = "false";
    for (size_t word = 0; word < other.size(); ++word) {
      less = out_.let("bool", fmt::format("select({0} < {1}, {2}, {0} == {1})", other[word],
                                          number[word], less));
    }
    for (size_t word = 0; word < other.size(); ++word)
      out_.line("{} = {};", number[word], choose(less, other[word], number[word]));
  }

  KernelWriter& out_;
  const Fold& fold_;
  HeapArray tree_;
};

void write_node(KernelWriter& out, const HeapArray& tree, const std::string& node,
                const Fold::Number& number) {
  for (size_t word = 0; word < number.size(); ++word) {
    out.line("{} = {};",
             out.element(tree, fmt::format("({}) * {}u + {}u", node, number.size(), word)),
             number[word]);
  }
}

// Above the level that has `size` nodes from `first` on.
KernelCall write_level(const Fold& fold, const HeapArray& tree, u32 first, u32 size,
                       const Limits& limits) {
  KernelWriter out(kLeastThreads, limits);
  out.bind_heap(Binding::Access::Write);
  out.open_grid_loop("node", size / kFanOut);
  Folder folder(out, fold, tree);
  out.open("unrolled for (var r: u32 = 0u; r < {}u; r++)", kFanOut);
  folder.take(fmt::format("{} + node * {}u + r", out.parameter(first), kFanOut));
  out.close();
  write_node(out, tree, out.parameter(first + size) + " + node", folder.number);
  out.close();
  return std::move(out).finish();
}

}  // namespace

Task<Done> fold_frames(const Fold& fold, const Frames& frames, const Ordered& ordered, Gpu& gpu) {
  const u64 nodes = u64{ordered.count} * kFanOut / (kFanOut - 1);
  const HeapArray tree = gpu.allocate(nodes * fold.words);
  KernelWriter leaves = open_places(ordered, gpu.limits());
  write_node(leaves, tree, "place", fold.write_leaf(leaves));
  co_await run_places(std::move(leaves), gpu);
  for (u32 first = 0, size = ordered.count; size >= kFanOut; first += size, size /= kFanOut)
    co_await gpu.run(write_level(fold, tree, first, size, gpu.limits()));

  KernelWriter out = open_places(ordered, gpu.limits());
  write_frame(out, frames);
  Folder folder(out, fold, tree);
  out.line("var level: u32 = 0u;\nvar size: u32 = {};", out.parameter(ordered.count));
  out.open("while (first < end)");
  out.open("if (first % {0}u == 0u && end % {0}u == 0u)", kFanOut);
  out.line("level += size;\nsize /= {0}u;\nfirst /= {0}u;\nend /= {0}u;", kFanOut);
  out.otherwise();
  out.line("let from_first: bool = first % {}u != 0u;", kFanOut);
  folder.take("level + select(end - 1u, first, from_first)");
  out.line("first += u32(from_first);\nend -= u32(!from_first);");
  out.close();
  out.close();
  fold.write_result(out, folder.number);
  co_return co_await run_places(std::move(out), gpu);
}

}  // namespace sluice::gpu
