// A list's items as a source, and a series whose arguments are not constants.
#include "sql/binder/binder.h"
#include "sql/parser/parser.h"

namespace sluice::sql {

using syntax::Kind;
using syntax::Node;

BoundQuery bind_items(const syntax::Source& call, const BindContext& context) {
  const size_t offset = call.name.offset;
  Node items{Kind::Call, offset, call.name.text};
  for (const Node& arg : call.paths) adopt(items, arg);
  if (call.name.text != "unnest") items = wrap({Kind::Call, offset, "unnest"}, std::move(items));
  syntax::Select select{.offset = offset, .items = {{items, call.name.text}}};
  if (call.numbers_rows && !items.args.empty())
    select.items.push_back({unnested_positions(items.args[0]), "ordinality"});
  return bind_query(select, context);
}

}  // namespace sluice::sql
