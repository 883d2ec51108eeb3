#include "text/automaton.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>

namespace sluice::text {
namespace {

constexpr size_t kMostEntries = size_t{1} << 17;
constexpr size_t kMostSteps = size_t{1} << 22;

// A place in the pattern, between two bytes. Edges lead only to later nodes.
struct Node {
  struct Edge {
    u8 low;
    u8 high;
    u32 to;
  };
  std::vector<Edge> edges;
  bool waits = false;  // At a %, which takes any byte.
};

class Graph {
 public:
  Graph(const Pattern& pattern, const CaseMap& map) {
    for (const std::u32string& piece : pattern.pieces) {
      if (&piece != &pattern.pieces.front()) nodes.back().waits = true;
      for (const char32_t character : piece)
        character == Pattern::kAny ? add_any() : add_one_of(map.sources_of(character));
    }
  }

  std::vector<Node> nodes{1};  // The last accepts.
  u32 longest_path = 0;

 private:
  [[nodiscard]] u32 last() const { return static_cast<u32>(nodes.size() - 1); }

  void add_any() {
    const u32 from = last();
    const u32 to = from + 4;
    nodes.resize(to + 1);
    nodes[from].edges = {
        {0, 0x7f, to}, {0xc0, 0xdf, to - 1}, {0xe0, 0xef, to - 2}, {0xf0, 0xfe, to - 3}};
    for (u32 node = from + 1; node < to; ++node) nodes[node].edges = {{0x80, 0xbf, node + 1}};
    longest_path += 4;
  }

  void add_one_of(const std::vector<std::string>& spellings) {
    const u32 from = last();
    u32 to = from + 1;
    size_t longest = 0;
    for (const std::string& spelling : spellings) {
      to += static_cast<u32>(spelling.size() - 1);
      longest = std::max(longest, spelling.size());
    }
    nodes.resize(to + 1);
    u32 unused = from + 1;
    for (const std::string& spelling : spellings) {
      u32 node = from;
      for (const char& byte : spelling) {
        const u32 next = &byte == &spelling.back() ? to : unused++;
        nodes[node].edges.push_back({static_cast<u8>(byte), static_cast<u8>(byte), next});
        node = next;
      }
    }
    longest_path += static_cast<u32>(longest);
  }
};

// Gives each byte a column of the table, and returns a byte of each column after the verdict's.
// Bytes that the pattern does not name share a column with those that play the same part in UTF-8.
std::vector<u8> assign_columns(const Graph& graph, std::vector<u32>& table) {
  std::array<bool, 256> is_named{};
  is_named[Automaton::kPadding] = true;
  bool has_any = false;
  for (const Node& node : graph.nodes) {
    for (const Node::Edge& edge : node.edges)
      (edge.low == edge.high ? is_named[edge.low] : has_any) = true;
  }
  std::vector<u8> examples;
  std::array<u32, 5> shared{};
  for (u32 byte = 0; byte < is_named.size(); ++byte) {
    u32 own = 0;
    const int part = has_any ? std::min(std::countl_one(static_cast<u8>(byte)), 4) : 0;
    u32& column = is_named[byte] ? own : shared[part];
    if (column == 0) {
      examples.push_back(static_cast<u8>(byte));
      column = static_cast<u32>(examples.size());
    }
    table.push_back(column);
  }
  return examples;
}

using NodeSet = std::vector<u32>;  // Ascending.

// Whatever an earlier node could still reach, a waiting one can too, so the earlier are dropped.
// That keeps the states of `%a%b%c%` from multiplying.
void step(const Graph& graph, const NodeSet& from, u8 byte, NodeSet& to) {
  to.clear();
  for (const u32 node : from) {
    if (graph.nodes[node].waits) to.push_back(node);
    for (const Node::Edge& edge : graph.nodes[node].edges) {
      if (edge.low <= byte && byte <= edge.high) to.push_back(edge.to);
    }
  }
  std::ranges::sort(to);
  to.erase(std::unique(to.begin(), to.end()), to.end());
  const auto waiting =
      std::find_if(to.rbegin(), to.rend(), [&](u32 node) { return graph.nodes[node].waits; });
  if (waiting != to.rend()) to.erase(to.begin(), std::prev(waiting.base()));
}

}  // namespace

// The subset construction.
std::optional<Automaton> build_automaton(const Pattern& pattern, Case document_case) {
  const Graph graph(pattern, CaseMap::to(document_case));
  const auto accepting = static_cast<u32>(graph.nodes.size() - 1);
  Automaton automaton;
  std::vector<u32>& table = automaton.table;
  const std::vector<u8> examples = assign_columns(graph, table);

  std::map<NodeSet, u32> states;
  std::vector<const NodeSet*> in_order;
  auto next_state = static_cast<u32>(table.size());
  const auto state_of = [&](const NodeSet& nodes) {
    const auto [entry, is_new] = states.try_emplace(nodes, next_state);
    if (is_new) {
      in_order.push_back(&entry->first);
      next_state += static_cast<u32>(examples.size()) + 1;
    }
    return entry->second;
  };
  state_of({});
  if (graph.nodes.back().waits) state_of({accepting});
  automaton.first_open = next_state;
  automaton.start = state_of({0});

  NodeSet reached;
  for (size_t done = 0, steps = 0; done < in_order.size(); ++done) {
    const NodeSet& nodes = *in_order[done];
    steps += nodes.size() * examples.size();
    if (next_state > kMostEntries || steps > kMostSteps) return std::nullopt;
    table.push_back(!nodes.empty() && nodes.back() == accepting ? 1 : 0);
    for (const u8 byte : examples) {
      step(graph, nodes, byte, reached);
      table.push_back(state_of(byte == Automaton::kPadding ? nodes : reached));
    }
  }
  const auto& pieces = pattern.pieces;
  if (pieces.size() == 3 && pieces.front().empty() && pieces.back().empty())
    automaton.longest_match = graph.longest_path;
  return automaton;
}

}  // namespace sluice::text
