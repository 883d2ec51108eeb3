#include "io/require_utf8.h"

#include "base/error.h"
#include "text/utf8.h"

namespace sluice::io {
namespace {

void require_valid(std::string_view text) {
  if (text::find_invalid_utf8(text)) fail(ErrorKind::Data, "a string is not valid UTF-8");
}

}  // namespace

void require_utf8(const Vector& values) {
  for (size_t row = 0; values.type().id == TypeId::Text && row < values.size(); ++row) {
    if (values.valid(row)) require_valid(values.values<std::string_view>()[row]);
  }
}

void require_utf8(const Column& column, Workers& workers) {
  static constexpr size_t kJobTexts = size_t{1} << 13;
  const TypeId id = column.encoding().type.id;
  if (id != TypeId::Text && id != TypeId::Json) return;
  const auto texts = column.encoding().dictionary->values<std::string_view>();
  workers.for_each(ceil_div(texts.size(), kJobTexts), [texts](size_t job, unsigned) {
    const auto rest = texts.subspan(job * kJobTexts);
    for (const std::string_view text : rest.first(std::min(kJobTexts, rest.size()))) {
      require_valid(text);
    }
  });
}

}  // namespace sluice::io
