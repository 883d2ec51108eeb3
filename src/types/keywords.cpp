#include "types/keywords.h"

#include <unordered_map>

#include "base/word_list.h"
#include "types/text_cursor.h"

namespace sluice {
namespace {

// The keywords that `duckdb_keywords()` lists.
constexpr WordList kReserved{
    "all analyse analyze and anti any array as asc asof asymmetric at authorization binary both "
    "by case cast check collate collation column columns concurrently constraint create cross "
    "default deferrable desc describe distinct do else end except false fetch for foreign freeze "
    "from full generated glob group having ilike in initially inner intersect into is isnull join "
    "lambda lateral leading left like limit map natural not notnull null offset on only or order "
    "outer overlaps pivot pivot_longer pivot_wider placing positional primary qualify references "
    "returning right select semi show similar some struct summarize symmetric table tablesample "
    "then to trailing true try_cast union unique unpack unpivot using variadic verbose when where "
    "window with"};

constexpr WordList kUnreserved{
    "abort absolute access action add admin after aggregate also alter always assertion "
    "assignment attach attribute backward before begin between bigint bit boolean cache call "
    "called cascade cascaded catalog centuries century chain char character characteristics "
    "checkpoint class close cluster coalesce comment comments commit committed compression "
    "configuration conflict connection constraints content continue conversion copy cost csv cube "
    "current cursor cycle data database day days deallocate dec decade decades decimal declare "
    "defaults deferred definer delete delimiter delimiters depends detach dictionary disable "
    "discard document domain double drop each enable encoding encrypted enum error escape event "
    "exclude excluding exclusive execute exists explain export export_state extension extensions "
    "external extract family filter first float following force forward function functions global "
    "grant granted grouping grouping_id groups handler header hold hour hours identity if ignore "
    "immediate immutable implicit import include including increment index indexes inherit "
    "inherits inline inout input insensitive insert install instead int integer interval invoker "
    "isolation json key label language large last leakproof level listen load local location lock "
    "locked logged macro mapping match matched materialized maxvalue merge method microsecond "
    "microseconds millennia millennium millisecond milliseconds minute minutes minvalue mode "
    "month months move name names national nchar new next no none nothing notify nowait nullif "
    "nulls numeric object of off oids old operator option options ordinality others out over "
    "overlay overriding owned owner parallel parser partial partition partitioned passing "
    "password percent persistent plans policy position pragma preceding precision prepare "
    "prepared preserve prior privileges procedural procedure program publication quarter quarters "
    "quote range read real reassign recheck recursive ref referencing refresh reindex relative "
    "release rename repeatable replace replica reset respect restart restrict returns revoke role "
    "rollback rollup row rows rule sample savepoint schema schemas scope scroll search second "
    "seconds secret security sequence sequences serializable server session set setof sets share "
    "simple skip smallint snapshot sorted source sql stable standalone start statement statistics "
    "stdin stdout storage stored strict strip subscription substring sysid system tables "
    "tablespace target temp template temporary text ties time timestamp transaction transform "
    "treat trigger trim truncate trusted type types unbounded uncommitted unencrypted unknown "
    "unlisten unlogged until update use user vacuum valid validate validator value values varchar "
    "variable varying version view views virtual volatile week weeks whitespace within without "
    "work wrapper write xml xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces "
    "xmlparse xmlpi xmlroot xmlserialize xmltable year years yes zone"};

std::unordered_map<std::string_view, Keyword> index_keywords() {
  std::unordered_map<std::string_view, Keyword> index;
  const auto add = [&](WordList list, Keyword kind) {
    std::vector<std::string_view> words;
    list.append_to(words);
    for (const std::string_view word : words) index.emplace(word, kind);
  };
  add(kReserved, Keyword::Reserved);
  add(kUnreserved, Keyword::Unreserved);
  return index;
}

}  // namespace

Keyword classify_word(std::string_view word) {
  static const auto index = index_keywords();
  const auto found = index.find(word);
  return found == index.end() ? Keyword::None : found->second;
}

std::string spelled_name(std::string_view name) {
  std::string folded(name);
  std::ranges::transform(folded, folded.begin(), to_lower);
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || c == '_' || is_digit(c); };
  if (!name.empty() && !is_digit(name[0]) && std::ranges::all_of(folded, is_plain) &&
      classify_word(folded) == Keyword::None)
    return std::string(name);
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace sluice
