// Functions of BLOBs. Those that only read or join bytes are the functions of text.
#include "function/scalar/rows.h"
#include "text/utf8.h"
#include "types/blob_text.h"

namespace sluice::scalar {
namespace {

constexpr Text kBase64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

// As text, though it may be no UTF-8.
ExprPtr bytes_of(Text function, const Operand& operand) {
  const TypeId id = operand.type().id;
  if (id != TypeId::Blob && id != TypeId::Null && !operand.is_string_literal())
    fail(ErrorKind::Binding, "{} takes a BLOB, not {}", function, operand.type().name());
  return relabel(kText, cast_to(TypeId::Blob, operand.expr));
}

Operand bind_as_text(const FunctionCall& call) {
  std::vector<Operand> args(call.args.begin(), call.args.end());
  for (Operand& arg : std::span(args).first(call.name == "||" ? 2 : 1))
    arg = {bytes_of(call.name, arg)};
  const ExprPtr result =
      bind_scalar_call(call.name == "octet_length" ? "strlen" : call.name, args).expr;
  const bool gives_bytes = (call.name == "||" || call.name == "repeat") && result->type.id == kText;
  return {gives_bytes ? relabel(TypeId::Blob, result) : result};
}

Operand bind_of_blob(const FunctionCall& call) {
  return {call.node(kText, {bytes_of(call.name, call.args[0])})};
}

Vector decode_utf8(const KernelArgs& in) {
  return map_valid<Text>(in, [](Text bytes) {
    return text::find_invalid_utf8(bytes) ? std::nullopt : std::optional(bytes);
  });
}

Vector write_base64(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text bytes) {
    u32 bits = 0;
    int held = 0;
    for (const char byte : bytes) {
      bits = (bits << 8) | static_cast<u8>(byte);
      for (held += 8; held >= 6; held -= 6) out += kBase64Digits[(bits >> (held - 6)) % 64];
    }
    if (held != 0) out += kBase64Digits[(bits << (6 - held)) % 64];
    while (out.size() % 4 != 0) out += '=';
  });
}

Vector read_base64(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text digits) {
    if (digits.size() % 4 != 0) return false;
    for (int pads = 0; pads < 2 && digits.ends_with('='); ++pads) digits.remove_suffix(1);
    u32 bits = 0;
    int held = 0;
    for (const char digit : digits) {
      const size_t value = kBase64Digits.find(digit);
      if (value == Text::npos) return false;
      bits = (bits << 6) | static_cast<u32>(value);
      for (held += 6; held >= 8; held -= 8) out += static_cast<char>(bits >> (held - 8));
    }
    return true;
  });
}

Vector read_hex(const KernelArgs& in) {
  return write_valid<Text>(in, [](Draft& out, Text digits) {
    const std::optional<std::string> bytes = parse_hex(digits);
    if (bytes) out = *bytes;
    return bytes.has_value();
  });
}

constexpr auto kBlobList = std::to_array<ScalarFunction>({
    {.names = {"octet_length"}, .bind = bind_as_text},
    {.overloads = {"|| repeat hex to_hex md5 sha1 sha256"},
     .over = TypeId::Blob,
     .arity = {1, 2},
     .bind = bind_as_text},
    {.names = {"encode"},
     .bind =
         [](const FunctionCall& call) {
           return Operand{relabel(TypeId::Blob, as_text(call.name, call.args[0]))};
         }},
    strict({}, kText,
           {.names = {"decode"},
            .bind = bind_of_blob,
            .kernel = decode_utf8,
            .failure = [](const Expr&,
                          SpeltArgs) { return std::string("decode takes a BLOB that is UTF-8"); }}),
    strict({}, kText,
           {.names = {"base64 to_base64"}, .bind = bind_of_blob, .kernel = write_base64}),
    strict(
        {kText}, TypeId::Blob,
        {.names = {"from_base64"},
         .kernel = read_base64,
         .failure = [](const Expr&, SpeltArgs x) { return "'" + x[0] + "' is not in base 64"; }}),
    strict(
        {kText}, TypeId::Blob,
        {.names = {"unhex from_hex"},
         .kernel = read_hex,
         .failure = [](const Expr&, SpeltArgs x) { return "'" + x[0] + "' is not in base 16"; }}),
});

}  // namespace

constinit const Family kBlobs = kBlobList;

}  // namespace sluice::scalar
