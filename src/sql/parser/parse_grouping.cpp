#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"

namespace sluice::sql {
namespace {

using KeySet = std::vector<size_t>;
using KeySets = std::vector<KeySet>;

// Whether parentheses start here that hold a list, and not one expression.
bool at_list_of_keys(const TokenStream& tokens) {
  if (!tokens.at("(") || tokens.at_subquery()) return false;
  for (size_t ahead = 1, depth = 1; depth != 0 && tokens.peek(ahead).kind != TokenKind::End;
       ++ahead) {
    if (tokens.at("(", ahead)) ++depth;
    if (tokens.at(")", ahead)) --depth;
    if (depth == 1 && tokens.at(",", ahead)) return true;
  }
  return tokens.at(")", 1);
}

class GroupByParser {
 public:
  GroupByParser(TokenStream& tokens, std::vector<syntax::Node>& keys)
      : tokens_(tokens), keys_(keys) {}

  KeySets parse() {
    KeySets sets(1);
    do {
      sets = product(std::move(sets), parse_item());
    } while (list_continues(tokens_));
    return sets;
  }

 private:
  void check_count(size_t sets) const {
    if (sets > kMostGroupingSets)
      tokens_.refuse(fmt::format("a grouping by more than {} sets", kMostGroupingSets));
  }

  [[nodiscard]] KeySets product(KeySets before, const KeySets& after) const {
    check_count(before.size() * after.size());
    KeySets all;
    for (KeySet& first : before) {
      all.insert(all.end(), after.size() - 1, first);
      all.push_back(std::move(first));
      KeySet* both = &all[all.size() - after.size()];
      for (const KeySet& second : after) std::ranges::copy(second, std::back_inserter(*both++));
    }
    return all;
  }

  // One key, or some in parentheses.
  KeySet parse_keys() {
    const size_t first = keys_.size();
    if (!at_list_of_keys(tokens_)) {
      keys_.push_back(parse_expression(tokens_));
    } else if (!tokens_.accept_all({"(", ")"})) {
      tokens_.take();
      parse_list(tokens_, ")", keys_);
    }
    KeySet set;
    for (size_t key = first; key < keys_.size(); ++key) set.push_back(key);
    return set;
  }

  KeySets parse_item() {
    const TokenStream::Nesting nesting(tokens_);
    const bool is_list = tokens_.accept_all({"grouping", "sets", "("});
    const bool is_rollup = !is_list && tokens_.accept_all({"rollup", "("});
    if (!is_list && !is_rollup && !tokens_.accept_all({"cube", "("})) return {parse_keys()};
    KeySets sets(is_list ? 0 : 1);
    do {
      if (is_list) {
        std::ranges::move(parse_item(), std::back_inserter(sets));
      } else if (is_rollup) {
        sets.push_back(product({sets.back()}, {parse_keys()}).front());
      } else {
        sets = product(std::move(sets), {{}, parse_keys()});
      }
      check_count(sets.size());
    } while (list_continues(tokens_));
    tokens_.expect(")");
    return sets;
  }

  TokenStream& tokens_;
  std::vector<syntax::Node>& keys_;
};

}  // namespace

void parse_group_by(TokenStream& tokens, syntax::Select& select) {
  tokens.expect("by");
  select.group_by_all = tokens.accept("all") || tokens.accept("*");
  if (select.group_by_all) return;
  KeySets sets = GroupByParser(tokens, select.group_by.emplace()).parse();
  if (sets.size() > 1) select.grouping_sets = std::move(sets);
}

}  // namespace sluice::sql
