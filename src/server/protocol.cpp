#include "server/protocol.h"

#include <cstring>
#include <nlohmann/json.hpp>
#include <ostream>

#include "engine/engine.h"

namespace sluice::server {
namespace {

using Json = nlohmann::json;

class ByteSink final : public std::streambuf {
 public:
  CountedVector<char> bytes;
  std::exception_ptr failure;  // A stream would swallow it.

 private:
  std::streamsize xsputn(const char* more, std::streamsize count) override try {
    bytes.insert(bytes.end(), more, more + count);
    return count;
  } catch (...) {
    failure = std::current_exception();
    return 0;
  }
};

}  // namespace

Query Query::of(std::string_view type, std::string sql) {
  if (type != "arrow" && type != "exec")
    fail(ErrorKind::Syntax, R"(a request's type must be "arrow" or "exec")");
  return {{std::move(sql)}, type == "arrow"};
}

Query Query::from_json(std::string_view body) try {
  const auto stays_shallow = [](int depth, Json::parse_event_t, Json&) {
    if (depth > 8) fail(ErrorKind::Syntax, "the request's JSON is nested too deeply");
    return true;
  };
  const Json request = Json::parse(body, stays_shallow);
  Query query = of(request.at("type").get<std::string>(), request.at("sql").get<std::string>());
  for (const Json& given : request.value("parameters", Json::array())) {
    Parameter& parameter = query.statements.parameters.emplace_back();
    given.at(0).get_to(parameter.name);
    given.at(1).get_to(parameter.type);
    if (!given.at(2).is_null()) parameter.text = given.at(2).get<std::string>();
  }
  return query;
} catch (const Json::exception& error) {
  fail(ErrorKind::Syntax, R"(a request must be JSON with a "type" and "sql": {})", error.what());
}

// A file is a stream between eight bytes of magic and a footer, which ends with its size and six
// more.
CountedVector<char> ipc_stream_of(const Result& result) {
  constexpr size_t kHead = 8;
  constexpr size_t kTail = sizeof(u32) + 6;
  ByteSink sink;
  std::ostream out(&sink);
  result.write(Format::Arrow, out);
  if (sink.failure) std::rethrow_exception(sink.failure);
  CountedVector<char>& bytes = sink.bytes;
  u32 footer = 0;
  std::memcpy(&footer, &bytes.at(bytes.size() - kTail), sizeof(footer));
  bytes.resize(bytes.size() - kTail - footer);
  bytes.erase(bytes.begin(), bytes.begin() + kHead);
  return std::move(bytes);
}

std::string route_of(const Result& result) {
  return Json::parse(Result::Data::of(result).report.route_json()).dump(-1, ' ', true);
}

}  // namespace sluice::server
