// How alike two texts are. As in DuckDB, each compares bytes.
#include "function/scalar/rows.h"
#include "text/similarity.h"

namespace sluice::scalar {
namespace {

Vector count_mismatches(const KernelArgs& in) {
  return map_valid<Text, Text>(in, [](Text a, Text b) -> std::optional<i64> {
    if (a.size() != b.size() || a.empty()) return std::nullopt;
    i64 count = 0;
    for (size_t at = 0; at < a.size(); ++at) count += a[at] != b[at] ? 1 : 0;
    return count;
  });
}

Vector jaccard(const KernelArgs& in) {
  return map_valid<Text, Text>(in, [](Text a, Text b) {
    return a.empty() || b.empty() ? std::nullopt : std::optional(text::jaccard(a, b));
  });
}

Vector damerau(const KernelArgs& in) {
  text::Similarity measure;
  return map_valid<Text, Text>(
      in, [&](Text a, Text b) { return static_cast<i64>(measure.damerau_levenshtein(a, b)); });
}

// A similarity below the third argument is 0.
template <double (text::Similarity::*kMeasure)(Text, Text)>
Vector jaro_score(const KernelArgs& in) {
  text::Similarity measure;
  const auto score = [&](Text a, Text b) { return (measure.*kMeasure)(a, b); };
  if (in.args.size() == 2) return map_valid<Text, Text>(in, score);
  return map_valid<Text, Text, double>(in, [&](Text a, Text b, double least) {
    const double similarity = score(a, b);
    return similarity >= least ? similarity : 0;
  });
}

// A ratio of counts of bytes.
ExponentRange share_exponents(const BoundsArgs& /*in*/) { return exponents_between(-40, 1); }

constexpr auto kSimilarityList = std::to_array<ScalarFunction>({
    strict({kText}, kBigInt,
           {.names = {"hamming mismatches"},
            .arity = {2},
            .kernel = count_mismatches,
            .failure =
                [](const Expr&, SpeltArgs x) {
                  return fmt::format(
                      "hamming takes texts of one length that are not empty, not '{}' and '{}'",
                      x[0], x[1]);
                },
            .range = any_length}),
    strict({kText}, kDouble,
           {.names = {"jaccard"},
            .arity = {2},
            .kernel = jaccard,
            .failure = [](const Expr&,
                          SpeltArgs) { return std::string("jaccard cannot take an empty text"); },
            .exponents = share_exponents}),
    strict(
        {kText}, kBigInt,
        {.names = {"damerau_levenshtein"}, .arity = {2}, .kernel = damerau, .range = any_length}),
    strict({kText, kText, kDouble}, kDouble,
           {.names = {"jaro_similarity"},
            .arity = {2, 3},
            .kernel = jaro_score<&text::Similarity::jaro>,
            .exponents = share_exponents}),
    strict({kText, kText, kDouble}, kDouble,
           {.names = {"jaro_winkler_similarity"},
            .arity = {2, 3},
            .kernel = jaro_score<&text::Similarity::jaro_winkler>,
            .exponents = share_exponents}),
});

}  // namespace

constinit const Family kTextSimilarity = kSimilarityList;

}  // namespace sluice::scalar
