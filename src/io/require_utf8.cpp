#include "io/require_utf8.h"

#include "base/error.h"
#include "text/utf8.h"

namespace sluice::io {

void require_utf8(const Column& column, Workers& workers) {
  static constexpr size_t kJobTexts = size_t{1} << 13;
  if (column.encoding().type.id != TypeId::Text) return;
  const auto texts = column.encoding().dictionary->values<std::string_view>();
  workers.for_each(ceil_div(texts.size(), kJobTexts), [texts](size_t job, unsigned) {
    const auto rest = texts.subspan(job * kJobTexts);
    for (const std::string_view text : rest.first(std::min(kJobTexts, rest.size()))) {
      if (text::find_invalid_utf8(text)) fail(ErrorKind::Data, "a string is not valid UTF-8");
    }
  });
}

}  // namespace sluice::io
