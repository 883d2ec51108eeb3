#include "exec/join/join.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "exec/join/pairs.h"
#include "physical/lowering.h"

namespace sluice::exec::join {
namespace {

using Sources = u64;  // A bit for each.

Sources only(size_t source) { return Sources{1} << source; }

// The condition of an inner join is as good as a part of WHERE, so those joins may come in any
// order. A left join comes after the sources that its condition reads.
class Joiner {
 public:
  Joiner(const sql::Query& query, std::vector<Source> sources, Lookups& lookups, Workers& workers)
      : joined_(query.joined),
        sources_(std::move(sources)),
        lookups_(lookups),
        workers_(workers),
        filters_(physical::conjuncts_of(query.filter)) {
    for (size_t source = 0; source < joined_.size(); ++source) {
      for (const sql::Output& output : joined_[source].rows->outputs)
        add_column({output.name, output.expr->type}, source);
      if (!joined_[source].is_left)
        std::ranges::move(physical::conjuncts_of(joined_[source].condition),
                          std::back_inserter(filters_));
    }
    first_match_ = owners_.size();
    for (size_t source = 0; source < joined_.size(); ++source)
      add_column({"matched", TypeId::Boolean}, source);
    start_with_largest();
  }

  Task<Done> join_all() {
    while (!table_->segments.empty()) {
      std::vector<size_t> ready;
      for (size_t source = 0; source < joined_.size(); ++source) {
        if (is_ready(source)) ready.push_back(source);
      }
      if (ready.empty()) break;
      // Lookups go first, since their filters spare a pairing rows.
      if (std::ranges::any_of(ready, [this](size_t source) { return look_up(source); })) continue;
      const size_t source = *std::ranges::min_element(ready, {}, [this](size_t each) {
        return std::pair(condition_of(each).other_keys.empty(), joined_[each].is_left);
      });
      co_await pair(source);
    }
    co_return Done{};
  }

  sql::Query finish(sql::Query query) && {
    query.joined.clear();
    query.table = std::move(table_);
    query.filter = physical::conjunction_of(std::move(filters_));
    return query;
  }

 private:
  void add_column(Field field, size_t source) {
    table_->columns.push_back(std::move(field));
    owners_.push_back(source);
  }

  [[nodiscard]] Sources sources_of(const ExprPtr& expr) const {
    Sources sources = 0;
    for (const size_t input : inputs_of({&expr, 1})) sources |= only(owners_[input]);
    return sources;
  }

  [[nodiscard]] bool is_ready(size_t source) const {
    if ((present_ & only(source)) != 0) return false;
    return !joined_[source].is_left ||
           (sources_of(joined_[source].condition) & ~(present_ | only(source))) == 0;
  }

  [[nodiscard]] Segment at_its_places(const Segment& own, size_t source) const {
    Segment wide{own.rows, std::vector<ColumnPtr>(owners_.size())};
    const auto first = std::ranges::find(owners_, source) - owners_.begin();
    std::ranges::copy(own.columns, wide.columns.begin() + first);
    return wide;
  }

  // Whether equalities lead from this source to every other.
  bool reaches_all(size_t start) {
    present_ = only(start);
    for (Sources before = 0; before != present_;) {
      before = present_;
      for (size_t source = 0; source < joined_.size(); ++source) {
        if (is_ready(source) &&
            (joined_[source].is_left || !condition_of(source).other_keys.empty()))
          present_ |= only(source);
      }
    }
    return static_cast<size_t>(std::popcount(present_)) == joined_.size();
  }

  // A source that is reached only through a left join cannot come first without a cross product.
  void start_with_largest() {
    std::vector<size_t> inner;
    for (size_t source = 0; source < joined_.size(); ++source) {
      if (!joined_[source].is_left) inner.push_back(source);
    }
    std::ranges::stable_sort(inner, std::greater(),
                             [this](size_t source) { return rows_in(sources_[source].segments); });
    const auto found =
        std::ranges::find_if(inner, [this](size_t each) { return reaches_all(each); });
    const size_t largest = found != inner.end() ? *found : inner.front();
    for (const Segment& segment : std::exchange(sources_[largest].segments, {}))
      table_->segments.push_back(at_its_places(segment, largest));
    table_->origin = sources_[largest].table;
    table_->kept = sources_[largest].kept;
    present_ = only(largest);
  }

  [[nodiscard]] OtherSide other_side(size_t source) {
    std::vector<Segment>& segments = sources_[source].segments;
    if (segments.size() > 1 && sources_[source].table != nullptr) {
      if (std::optional<Segment> whole = lookups_.as_one(segments, workers_))
        segments = {std::move(*whole)};
    }
    segments = join_segments(std::move(segments), workers_);
    if (segments.size() > 1) {
      fail(ErrorKind::Unsupported, "only the source that a join scans may have more than {} rows",
           kSegmentRows);
    }
    if (!segments.empty()) return {at_its_places(segments.front(), source), segments.front().rows};
    Batch nulls{.rows = 1};
    for (const sql::Output& output : joined_[source].rows->outputs)
      nulls.columns.push_back(Vector::nulls(output.expr->type, 1));
    return {at_its_places(encode_segment(nulls, workers_), source), 0};
  }

  // Adds an equality of the two sides to the keys, if the test is one.
  bool add_keys(const ExprPtr& test, size_t source, Condition& condition) const {
    for (size_t side = 0; test->op == Op::Equal && side < 2; ++side) {
      const Sources scanned = sources_of(test->args[side]);
      if (scanned == 0 || (scanned & ~present_) != 0 ||
          sources_of(test->args[1 - side]) != only(source))
        continue;
      condition.scanned_keys.push_back(test->args[side]);
      condition.other_keys.push_back(test->args[1 - side]);
      return true;
    }
    return false;
  }

  [[nodiscard]] Condition condition_of(size_t source) const {
    Condition condition{joined_[source].is_left};
    const auto is_scanned = [this](const ExprPtr& test) {
      return (sources_of(test) & ~present_) == 0;
    };
    std::vector<ExprPtr> scanned;
    std::vector<ExprPtr> other;
    std::vector<ExprPtr> pair;
    for (const ExprPtr& test :
         condition.is_left ? physical::conjuncts_of(joined_[source].condition) : filters_) {
      const Sources read = sources_of(test);
      if ((read & ~(present_ | only(source))) != 0 || add_keys(test, source, condition)) continue;
      if ((read & present_) == 0) {
        other.push_back(test);
      } else {
        (is_scanned(test) ? scanned : pair).push_back(test);
      }
    }
    std::vector<ExprPtr> live;
    std::ranges::copy_if(filters_, std::back_inserter(live), is_scanned);
    if (condition.is_left) condition.scanned_test = physical::conjunction_of(std::move(scanned));
    condition.other_test = physical::conjunction_of(std::move(other));
    condition.pair_test = physical::conjunction_of(std::move(pair));
    condition.live_test = physical::conjunction_of(std::move(live));
    return condition;
  }

  // Every row that is left meets the keys' equalities, so the scan need not test them.
  void conclude(size_t source, const Condition& condition) {
    present_ |= only(source);
    for (size_t key = 0; !condition.is_left && key < condition.other_keys.size(); ++key) {
      std::erase_if(filters_, [&](const ExprPtr& test) {
        return test->op == Op::Equal &&
               std::ranges::is_permutation(
                   test->args, std::vector{condition.scanned_keys[key], condition.other_keys[key]});
      });
    }
  }

  bool look_up(size_t source, const OtherSide& other, const Condition& condition) {
    std::vector<Segment> segments;
    for (const Segment& segment : table_->segments) {
      std::optional<Segment> both =
          lookups_.join(segment, other, condition, first_match_ + source, workers_);
      if (!both) return false;
      segments.push_back(std::move(*both));
    }
    table_->segments = std::move(segments);
    ++table_->lookups;
    conclude(source, condition);
    if (!condition.is_left) filters_.push_back(make_input(first_match_ + source, TypeId::Boolean));
    return true;
  }

  // An inner join may leave any part of its condition to the scan. It tries first without its
  // filters, so that their literals can move without a new layout.
  bool look_up(size_t source) {
    const Condition whole = condition_of(source);
    if (whole.other_keys.empty()) return false;
    const OtherSide other = other_side(source);
    if (whole.is_left) return look_up(source, other, whole);
    if (look_up(source, other, {false, whole.scanned_keys, whole.other_keys})) return true;
    for (size_t key = 0; whole.other_keys.size() > 1 && key < whole.other_keys.size(); ++key) {
      if (look_up(source, other, {false, {whole.scanned_keys[key]}, {whole.other_keys[key]}}))
        return true;
    }
    return whole.other_test && look_up(source, other, whole);
  }

  Task<Done> pair(size_t source) {
    const Condition condition = condition_of(source);
    const OtherSide other = other_side(source);
    table_->segments = co_await pair_rows(table_->segments, other, condition, workers_);
    table_->origin = nullptr;
    table_->kept = false;
    ++table_->pairings;
    conclude(source, condition);
    co_return Done{};
  }

  std::vector<sql::Joined> joined_;
  std::vector<Source> sources_;
  Lookups& lookups_;
  Workers& workers_;
  std::vector<ExprPtr> filters_;
  std::shared_ptr<JoinedTable> table_ = std::make_shared<JoinedTable>();
  std::vector<size_t> owners_;  // Each column's source.
  size_t first_match_ = 0;      // From here, a column for each source says whether it has a match.
  Sources present_ = 0;
};

std::string count_of_joins(size_t count) {
  return count == 1 ? "1 join" : fmt::format("{} joins", count);
}

}  // namespace

std::vector<std::string> JoinedTable::reasons() const {
  std::vector<std::string> reasons;
  if (lookups != 0)
    reasons.push_back(
        fmt::format("The scan makes {} by looking up a key.", count_of_joins(lookups)));
  if (pairings != 0)
    reasons.push_back(fmt::format("The CPU has paired rows for {}.", count_of_joins(pairings)));
  return reasons;
}

Task<sql::Query> resolve(sql::Query query, std::vector<Source> sources, Lookups& lookups,
                         Workers& workers) {
  Joiner joiner(query, std::move(sources), lookups, workers);
  co_await joiner.join_all();
  co_return std::move(joiner).finish(std::move(query));
}

}  // namespace sluice::exec::join
