#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/integers.h"

namespace sluice::sql {

enum class TokenKind : u8 { End, Word, Reserved, QuotedName, String, Number, Parameter, Symbol };

struct Token {
  TokenKind kind = TokenKind::End;
  size_t offset = 0;
  // In lower case, with any quotes. Keywords and symbols are matched on this alone.
  std::string_view text;
};

// The tokens view `folded`, which is the SQL text in lower case. The last one is End.
[[nodiscard]] CountedVector<Token> tokenize(std::string_view folded);

// The contents of a string or a quoted name.
[[nodiscard]] std::string unquote(std::string_view quoted);

}  // namespace sluice::sql
