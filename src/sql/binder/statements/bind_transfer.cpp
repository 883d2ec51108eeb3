#include "sql/binder/binder.h"
#include "sql/diagnostics.h"
#include "sql/parser/token_stream.h"

namespace sluice::sql {

TransferDatabase bind_transfer(const syntax::Statement& statement, const BindContext& context) {
  const size_t offset = statement.path.offset;
  TransferDatabase transfer{constant_text(statement.path, context),
                            statement.kind == syntax::Statement::Kind::Export};
  std::string& folder = transfer.folder;
  if (folder.empty() || folder.find('\0') != std::string::npos)
    fail_at(ErrorKind::Binding, offset, "a path cannot be empty, or hold a NUL");
  if (transfer.exports && folder.find("://") != std::string::npos && !folder.starts_with("opfs://"))
    refuse_at(offset, "EXPORT DATABASE to a URL");
  if (folder.size() > 1 && folder.ends_with('/')) folder.pop_back();
  for (const auto& [name, value, items] : statement.options) {
    const std::string option = fold_name(name.text);
    const std::optional<io::Codec> codec = codec_named(fold_name(value.text));
    if (option == "compression" && codec) {
      transfer.codec = *codec;
    } else if (option != "format" || fold_name(value.text) != "parquet") {
      refuse_at(name.offset, fmt::format("the option {} '{}' of EXPORT DATABASE",
                                         upper_case(option), value.text));
    }
  }
  return transfer;
}

}  // namespace sluice::sql
