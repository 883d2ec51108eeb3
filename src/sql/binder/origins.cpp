#include "sql/binder/origins.h"

#include "base/word_list.h"
#include "sql/binder/calls/functions.h"
#include "sql/diagnostics.h"

namespace sluice::sql {
namespace {

OriginPtr doubt_among(std::span<const Operand> args) {
  const auto found = std::ranges::find_if(args, is_doubtful, &Operand::origin);
  return found == args.end() ? nullptr : found->origin;
}

bool compares_its_arguments(const syntax::Node& node, std::span<const Operand> args) {
  using syntax::Kind;
  // The operand, and the values that it is compared with.
  for (size_t at = 0; node.kind == Kind::SimpleCase && at + 1 < args.size();
       at += at == 0 ? 1 : 2) {
    if (is_doubtful(args[at].origin)) return true;
  }
  return node.kind == Kind::Comparison || node.kind == Kind::In || node.kind == Kind::Between ||
         (node.kind == Kind::Call && WordList{"least greatest"}.contains(node.text));
}

bool picks_an_argument(const syntax::Node& node) {
  return node.kind == syntax::Kind::Case || node.kind == syntax::Kind::SimpleCase ||
         (node.kind == syntax::Kind::Call &&
          WordList{"coalesce ifnull if nullif"}.contains(node.text));
}

// Unless `even_iso`, those keep DuckDB's spelling.
std::vector<Operand> as_written(std::span<const Operand> args, bool even_iso) {
  std::vector<Operand> texts(args.begin(), args.end());
  for (Operand& arg : texts) {
    if (!arg.origin || !arg.type().is_temporal() || (arg.origin->is_iso && !even_iso)) continue;
    if (arg.origin->format.empty()) {
      fail(ErrorKind::Binding,
           "these dates were written in several ways, so their text was not kept; strftime writes "
           "them, and a reader's option all_varchar = true keeps them as text");
    }
    const Operand format{make_constant(Vector::of_text(arg.origin->format))};
    arg = call_function("strftime", std::array{arg, format});
  }
  return texts;
}

}  // namespace

void refuse_doubt(const OriginPtr& origin, size_t offset) {
  if (is_doubtful(origin)) fail_at(ErrorKind::File, offset, "{}", origin->doubt);
}

OriginPtr check_aggregated(const syntax::Node& call, std::span<const Operand> args) {
  if (WordList{"lag lead first_value last_value nth_value first last any_value"}.contains(
          call.text))
    return doubt_among(args);
  if (call.text != "count") refuse_doubt(doubt_among(args), call.offset);
  return nullptr;
}

Operand apply_with_origins(const syntax::Node& node, std::span<const Operand> args,
                           const std::function<Operand(std::span<const Operand>)>& build) {
  const OriginPtr doubt = doubt_among(args);
  if (compares_its_arguments(node, args)) refuse_doubt(doubt, node.offset);
  const bool wants_text =
      node.kind == syntax::Kind::Infix ||
      (node.kind == syntax::Kind::Call && WordList{"concat concat_ws"}.contains(node.text)) ||
      (node.kind == syntax::Kind::Cast && node.type.id == TypeId::Text);
  try {
    Operand result = wants_text ? build(as_written(args, false)) : build(args);
    result.origin = picks_an_argument(node) && result.type().id == TypeId::Text ? doubt : nullptr;
    return result;
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Binding) throw;
    if (doubt) fail(ErrorKind::File, "{}; {}", error.what(), doubt->doubt);
    if (node.kind != syntax::Kind::Call && node.kind != syntax::Kind::Infix) throw;
    // The function may be one of text, as strptime is.
    const std::vector<Operand> texts = as_written(args, true);
    try {
      if (!picks_an_argument(node)) return build(texts);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the first error is the one to show.
    }
    throw;
  }
}

}  // namespace sluice::sql
