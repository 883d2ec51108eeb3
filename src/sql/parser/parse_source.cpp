#include <fmt/format.h>

#include "base/word_list.h"
#include "sql/diagnostics.h"
#include "sql/limits.h"
#include "sql/parser/parser.h"
#include "storage/catalog.h"

namespace sluice::sql {
namespace {

using syntax::Source;

constexpr WordList kReaders{
    "read_parquet parquet_scan read_csv read_csv_auto read_json read_json_auto read_ndjson "
    "read_ndjson_auto"};

constexpr WordList kGenerators{"range generate_series unnest sluice_functions"};

void check_reader_name(const syntax::Name& name) {
  constexpr WordList kNearMisses{"read_text read_blob read_xlsx read_arrow"};
  if (kReaders.contains(name.text)) return;
  std::vector<std::string_view> known;
  kReaders.append_to(known);
  kGenerators.append_to(known);
  const std::string hint = suggest(name.text, known);
  if (hint.empty() || kNearMisses.contains(name.text)) {
    refuse_at(name.offset, "the table function " + name.text);
  }
  fail_at(ErrorKind::Binding, name.offset, "unknown table function \"{}\"{}", name.text, hint);
}

// ['a', 'b'] or {'a': 'INTEGER'}
std::vector<syntax::NamedArgument> parse_option_items(TokenStream& tokens,
                                                      const syntax::Name& option) {
  if (!WordList{"types dtypes column_types columns names column_names"}.contains(
          fold_name(option.text)))
    tokens.refuse("a list or a struct for the option " + option.text);
  const bool is_struct = tokens.accept("{");
  if (!is_struct) tokens.expect("[");
  const std::string_view end = is_struct ? "}" : "]";
  std::vector<syntax::NamedArgument> items;
  do {
    syntax::Name name;
    if (is_struct) {
      name = tokens.peek().kind == TokenKind::String ? tokens.take_text()
                                                     : tokens.expect_label("a name");
      tokens.expect(":");
    }
    items.push_back({std::move(name), parse_expression(tokens)});
  } while (tokens.accept(",") && !tokens.at(end));
  tokens.expect(end);
  return items;
}

void parse_reader(TokenStream& tokens, Source& source) {
  source.kind = Source::Kind::Function;
  source.name = tokens.take_text();
  source.name.text = fold_name(source.name.text);
  if (kGenerators.contains(source.name.text)) {
    source.kind = Source::Kind::Generator;
    tokens.expect("(");
    if (!tokens.accept(")")) parse_list(tokens, ")", source.paths);
    source.numbers_rows = tokens.accept_all({"with", "ordinality"});
    return;
  }
  check_reader_name(source.name);
  tokens.expect("(");
  if (tokens.accept("[")) {
    parse_list(tokens, "]", source.paths);
  } else {
    source.paths.push_back(parse_expression(tokens));
  }
  while (tokens.accept(",") && !tokens.at(")")) {
    syntax::Name name = tokens.expect_label("the name of an option");
    if (!tokens.accept(":=") && !tokens.accept("=>")) tokens.expect("=");
    syntax::NamedArgument& option =
        source.options.emplace_back(syntax::NamedArgument{std::move(name)});
    if (tokens.at("[") || tokens.at("{")) {
      option.items = parse_option_items(tokens, option.name);
    } else {
      option.value = parse_expression(tokens);
    }
  }
  tokens.expect(")");
}

void parse_alias(TokenStream& tokens, syntax::Alias& alias) {
  if (tokens.accept("as")) {
    alias.name = tokens.expect_label("an alias");
  } else if (tokens.at_name()) {
    alias.name = tokens.take_text();
  } else {
    return;
  }
  alias.columns = parse_column_names(tokens);
}

Source parse_one_source(TokenStream& tokens) {
  const TokenStream::Nesting nesting(tokens);
  Source source;
  source.name.offset = tokens.offset();
  // Any subquery may read the sources before it.
  tokens.accept("lateral");
  if (tokens.at_subquery()) {
    tokens.take();
    source.kind = Source::Kind::Subquery;
    source.subquery = parse_query(tokens);
    tokens.expect(")");
  } else if (tokens.accept("(")) {
    if (tokens.accept("describe") || tokens.accept("desc")) {
      source.kind = Source::Kind::Describe;
      source.subquery = parse_query_or_source(tokens);
    } else {
      source = parse_source(tokens);
    }
    tokens.expect(")");
  } else if (tokens.at("values") && tokens.at("(", 1)) {
    source = parse_values(tokens);
  } else if (tokens.peek().kind == TokenKind::String) {
    source.kind = Source::Kind::File;
    source.name = tokens.take_text();
  } else if (tokens.at("(", 1) && (tokens.at_name() || tokens.at("glob"))) {
    parse_reader(tokens, source);
  } else {
    source.kind = Source::Kind::Table;
    source.name = parse_table_name(tokens);
  }
  parse_alias(tokens, source.alias);
  if (tokens.accept("tablesample")) source.sample = parse_sample(tokens);
  for (unsigned depth = 0; at_pivot(tokens);) {
    if (++depth > kMostJoined) refuse_nesting(tokens.offset());
    source = parse_pivot_of(tokens, std::move(source));
    parse_alias(tokens, source.alias);
  }
  return source;
}

// The words up to JOIN, if they start here.
std::optional<syntax::Joined> parse_join_words(TokenStream& tokens) {
  using Kind = syntax::Joined::Kind;
  constexpr std::array<std::pair<std::string_view, Kind>, 7> kKinds = {{{"cross", Kind::Cross},
                                                                        {"inner", Kind::Inner},
                                                                        {"left", Kind::Left},
                                                                        {"right", Kind::Right},
                                                                        {"full", Kind::Full},
                                                                        {"semi", Kind::Semi},
                                                                        {"anti", Kind::Anti}}};
  if (tokens.accept_all({"positional", "join"})) return syntax::Joined{.kind = Kind::Positional};
  const size_t start = tokens.offset();
  syntax::Joined joined{.kind = Kind::Inner, .is_natural = tokens.accept("natural")};
  joined.is_asof = !joined.is_natural && tokens.accept("asof");
  const auto word =
      std::ranges::find_if(kKinds, [&](const auto& each) { return tokens.accept(each.first); });
  if (word != kKinds.end()) joined.kind = word->second;
  if (joined.kind >= Kind::Left && joined.kind <= Kind::Full) tokens.accept("outer");
  if (tokens.offset() == start && !tokens.at("join")) return std::nullopt;
  if (joined.is_asof && joined.kind != Kind::Inner && joined.kind != Kind::Left)
    refuse_at(start, "an ASOF join that is neither inner nor left");
  tokens.expect("join");
  return joined;
}

bool takes_condition(const syntax::Joined& joined) {
  using Kind = syntax::Joined::Kind;
  return joined.kind != Kind::Cross && joined.kind != Kind::Positional && !joined.is_natural;
}

void parse_join_condition(TokenStream& tokens, syntax::Joined& joined) {
  if (!takes_condition(joined)) return;
  if (tokens.accept("using")) {
    if (!tokens.at("(")) tokens.fail(R"("(")");
    joined.shared = parse_column_names(tokens);
  } else if (tokens.accept("on")) {
    joined.on = parse_expression(tokens);
  } else {
    tokens.fail("ON or USING");
  }
}

void add_joined(const TokenStream& tokens, Source& source, syntax::Joined next) {
  if (source.kind != Source::Kind::Join || !source.alias.name.text.empty() || source.sample) {
    Source join{.kind = Source::Kind::Join};
    join.joined.push_back({.source = std::move(source)});
    source = std::move(join);
  }
  if (source.joined.size() == kMostJoined)
    tokens.refuse(fmt::format("a join of more than {} sources", kMostJoined));
  source.joined.push_back(std::move(next));
}

Source parse_joins(TokenStream& tokens) {
  Source source = parse_one_source(tokens);
  while (std::optional<syntax::Joined> joined = parse_join_words(tokens)) {
    // In `a JOIN b JOIN c ON x ON y`, the second join is the right side of the first.
    const TokenStream::Nesting nesting(tokens);
    joined->source = takes_condition(*joined) ? parse_joins(tokens) : parse_one_source(tokens);
    parse_join_condition(tokens, *joined);
    add_joined(tokens, source, std::move(*joined));
  }
  return source;
}

}  // namespace

// A comma binds less tightly than JOIN.
Source parse_source(TokenStream& tokens) {
  Source source = parse_joins(tokens);
  while (list_continues(tokens) && !tokens.at("select"))
    add_joined(tokens, source, {.source = parse_joins(tokens)});
  return source;
}

// There is one schema. A dot stays in the name otherwise, since `flights.csv` may be a file.
syntax::Name parse_table_name(TokenStream& tokens) {
  tokens.accept_all({"memory", "."});
  tokens.accept_all({"temp", "."});
  tokens.accept_all({"main", "."});
  syntax::Name name = tokens.expect_name("a table");
  while (tokens.accept(".")) name.text += '.' + tokens.expect_label("a table").text;
  return name;
}

std::vector<syntax::Name> parse_column_names(TokenStream& tokens) {
  std::vector<syntax::Name> names;
  if (!tokens.accept("(")) return names;
  do {
    names.push_back(tokens.expect_name("a column"));
  } while (tokens.accept(",") && !tokens.at(")"));
  if (tokens.at_name()) tokens.refuse("a column definition");
  tokens.expect(")");
  return names;
}

}  // namespace sluice::sql
