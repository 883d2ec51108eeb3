// Inner joins may come in any order. This holds their relations, and the conditions between them.
#pragma once

#include "optimizer/estimator.h"

namespace sluice::optimizer {

using Relations = u64;  // A bit for each.

class JoinGraph {
 public:
  static constexpr size_t kMostRelations = 64;

  // The relations must outlive it. Its counts of rows rest on their estimates.
  JoinGraph(std::span<logical::NodePtr> relations, std::span<const ExprPtr> conditions,
            Estimator& estimator);

  [[nodiscard]] size_t size() const { return relations_.size(); }
  [[nodiscard]] double rows_of(Relations set) const;
  // Those that a condition ties to one of the set.
  [[nodiscard]] Relations neighbours(Relations set) const;
  [[nodiscard]] bool has_equality(Relations a, Relations b) const;
  [[nodiscard]] bool is_stored_scan(size_t relation) const {
    return scans_[relation] != ScanKind::None;
  }
  // If that stored table can be looked up by one key of the others: the key's codes.
  [[nodiscard]] std::optional<double> lookup_codes(Relations probe, size_t build) const;

  [[nodiscard]] logical::NodePtr take_relation(size_t relation);
  [[nodiscard]] std::vector<ExprPtr> conditions_between(Relations a, Relations b) const;

 private:
  // Whether one scan of a table is likely to give its rows.
  enum class ScanKind : u8 { None, Joined, Filtered };
  struct Member {
    ExprPtr expr;
    size_t relation = 0;
    KeyEstimate estimate;
  };
  // Expressions that must all be equal, the largest relation's first.
  struct EqualKeys {
    Op op = Op::Equal;
    std::vector<Member> members;
    Relations relations = 0;

    [[nodiscard]] const Member* first_in(Relations set) const;
  };
  struct Other {
    ExprPtr condition;
    Relations relations = 0;
    double share = 1;
  };

  [[nodiscard]] static ScanKind scan_kind_of(const logical::Node& node);
  [[nodiscard]] Relations relations_of(const ExprPtr& expr) const;
  bool add_equality(const ExprPtr& condition, Estimator& estimator);
  void add_compound_keys();

  std::span<logical::NodePtr> relations_;
  std::vector<logical::ColumnSet> columns_;
  std::vector<double> rows_;
  std::vector<ScanKind> scans_;
  std::vector<EqualKeys> classes_;
  std::vector<Other> others_;
  std::vector<Relations> neighbours_;
  // For each relation: an earlier one that it meets on several keys, and the correction for that.
  std::vector<std::vector<std::pair<size_t, double>>> compound_;
};

}  // namespace sluice::optimizer
