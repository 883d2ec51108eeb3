#include "server/server.h"

#ifdef SLUICE_HAS_HTTPLIB
// Its default of 5 drops connections when a few browsers open theirs together.
#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>

#include "server/protocol.h"

namespace sluice::server {
namespace {

using httplib::Request;
using httplib::Response;
using httplib::StatusCode;

constexpr size_t kMostRequestBytes = 1 << 20;
constexpr int kMostConnections = 1000;

// A connection keeps its thread while it is idle, so none may wait in a pool for another's.
class ThreadForEach final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve_connection) override try {
    if (running_.use_count() > kMostConnections) return false;
    std::thread([own = std::move(serve_connection), counted = running_] { own(); }).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }

  void shutdown() override {
    while (running_.use_count() > 1) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }

 private:
  std::shared_ptr<bool> running_ = std::make_shared<bool>();
};

void refuse(Response& response, StatusCode status, const std::string& why) {
  response.status = status;
  response.set_content(why, "text/plain; charset=utf-8");
}

bool is_query(const Request& request) {
  return request.method != "OPTIONS" &&
         ((request.method != "GET" && request.method != "HEAD") || request.has_param("sql"));
}

// Before the body is read. Returns whether it may go on.
bool check_access(const Access& access, const Request& request, Response& response) {
  const std::string host = request.get_header_value("Host");
  const std::string origin = request.get_header_value("Origin");
  if (!access.allows_host(host)) {
    refuse(response, StatusCode::Forbidden_403,
           "the server does not go by this name; start it with --allow-origin for that");
    return false;
  }
  if (request.has_header("Origin")) {
    if (!access.allows_origin(origin, host)) {
      refuse(response, StatusCode::Forbidden_403,
             "this page may not call the server; start it with --allow-origin for that");
      return false;
    }
    response.set_header("Access-Control-Allow-Origin", origin);
    response.set_header("Access-Control-Expose-Headers", "Retry-After, Sluice-Route");
  }
  if (!is_query(request) || access.allows_authorization(request.get_header_value("Authorization")))
    return true;
  response.set_header("WWW-Authenticate", "Bearer");
  refuse(response, StatusCode::Unauthorized_401,
         "a query needs the server's token, in the header Authorization: Bearer TOKEN");
  return false;
}

void allow_preflight(const Request& /*request*/, Response& response) {
  response.status = StatusCode::NoContent_204;
  response.set_header("Access-Control-Allow-Methods", "GET, POST");
  response.set_header("Access-Control-Allow-Headers", "Authorization, Content-Type");
  response.set_header("Access-Control-Max-Age", "7200");
}

void answer(Query query, Service& service, const Request& request, Response& response) {
  response.set_header("Cache-Control", "no-store");
  const MemoryBudget::Scope scope(service.budget());
  const Result result = service.run(std::move(query.statements), request.is_connection_closed);
  response.set_header("Sluice-Route", route_of(result));
  if (!query.wants_rows || !result.returns_rows()) return;
  const auto bytes = std::make_shared<CountedVector<char>>(ipc_stream_of(result));
  response.set_content_provider(bytes->size(), "application/vnd.apache.arrow.stream",
                                [bytes](size_t first, size_t count, httplib::DataSink& sink) {
                                  return sink.write(&(*bytes)[first], count);
                                });
}

void report_failure(const std::exception_ptr& failure, const Settings& settings,
                    Response& response) {
  try {
    std::rethrow_exception(failure);
  } catch (const Declined& declined) {
    if (declined.cause == Declined::Cause::TimeLimit) {
      return refuse(response, StatusCode::GatewayTimeout_504,
                    fmt::format("the request took longer than the server's limit of {} seconds",
                                settings.limits.seconds));
    }
    response.set_header("Retry-After", "1");
    refuse(response, StatusCode::ServiceUnavailable_503, "the server has too many requests");
  } catch (const Error& error) {
    const bool is_own = error.kind() == ErrorKind::Backend;
    refuse(response, is_own ? StatusCode::InternalServerError_500 : StatusCode::BadRequest_400,
           error.what());
  } catch (const std::bad_alloc&) {
    refuse(response, StatusCode::InsufficientStorage_507,
           "the request needs more memory than the server's --request-memory has left");
  } catch (const std::exception& error) {
    refuse(response, StatusCode::InternalServerError_500, error.what());
  }
}

void explain_status(const Request& /*request*/, Response& response) {
  if (response.status == StatusCode::PayloadTooLarge_413) {
    refuse(response, StatusCode::PayloadTooLarge_413,
           "a request must be JSON, of the type application/json and at most 1 MiB");
  }
}

void configure(httplib::Server& http) {
  http.new_task_queue = [] { return new ThreadForEach; };
  // The library's default would let another process share the port.
  http.set_socket_options([](socket_t socket) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  http.set_tcp_nodelay(true);
  http.set_keep_alive_max_count(100'000);
  http.set_payload_max_length(kMostRequestBytes);
  http.set_default_headers(
      {{"X-Content-Type-Options", "nosniff"},
       {"Vary", "Origin"},
       {"Content-Security-Policy",
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'"}});
  http.set_error_handler(httplib::Server::Handler(explain_status));
}

}  // namespace

void serve(Connection& connection, const Settings& settings,
           const std::function<void(int)>& on_listening) {
  using Handling = httplib::Server::HandlerResponse;
  // Arrow's allocator crashes once the thread that loaded it has ended, so this one loads it.
  std::ignore = ipc_stream_of(connection.sql("select 1"));
  Service service(connection, settings.limits);
  httplib::Server http;
  configure(http);
  http.set_exception_handler(
      [&](const Request&, Response& response, const std::exception_ptr& error) {
        report_failure(error, settings, response);
      });
  http.set_pre_routing_handler([&](const Request& request, Response& response) {
    if (!check_access(settings.access, request, response)) return Handling::Handled;
    // The dashboard has the same path.
    if (request.method != "GET" || request.path != "/" || !is_query(request))
      return Handling::Unhandled;
    answer(Query::of(request.get_param_value("type"), request.get_param_value("sql")), service,
           request, response);
    return Handling::Handled;
  });
  http.Post("/", [&](const Request& request, Response& response) {
    answer(Query::from_json(request.body), service, request, response);
  });
  http.Options("/", allow_preflight);
  if (!http.set_mount_point("/", settings.pages.string())) {
    http.Get("/", [](const Request&, Response& response) {
      refuse(response, StatusCode::NotFound_404, "this build has no dashboard, but takes queries");
    });
  }
  const std::string& address = settings.access.address;
  const int port = settings.port == 0                          ? http.bind_to_any_port(address)
                   : http.bind_to_port(address, settings.port) ? settings.port
                                                               : -1;
  if (port < 0) {
    fail(ErrorKind::File, "cannot listen on port {} of {}; if it is taken, pass another --port",
         settings.port, address);
  }
  on_listening(port);
  if (!http.listen_after_bind()) fail(ErrorKind::File, "the server can accept no more connections");
}

}  // namespace sluice::server

#else

void sluice::server::serve(Connection&, const Settings&, const std::function<void(int)>&) {
  fail(ErrorKind::Unsupported, "this build has no server, which needs cpp-httplib and Arrow");
}

#endif
