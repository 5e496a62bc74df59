#include "client/cli/live/http_server.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <list>
#include <memory>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "support/descriptor.h"
#include "support/status_macros.h"

namespace canon::cli {
namespace {

// A browser opens six connections, so only a runaway script reaches this.
constexpr size_t kMaxCalls = 64;
constexpr ev_ssize_t kMaxRequestBytes = 64 << 10;

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// Returns a listening socket, and sets `port` to its port.
absl::StatusOr<Descriptor> Listen(int& port) {
  Descriptor listener(
      socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int on = 1;
  // The connections of an earlier command must not keep its port busy.
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  // Without this, the end of a long response waits for an acknowledgement.
  setsockopt(listener.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  address.sin_port = htons(static_cast<uint16_t>(port));
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (!listener.is_open() || bind(listener.get(), generic, size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0 ||
      getsockname(listener.get(), generic, &size) != 0) {
    return absl::InvalidArgumentError(absl::StrCat(
        "cannot listen on 127.0.0.1:", port, ": ", std::strerror(errno),
        port == 0 ? "" : "; leave out --port to get a free port"));
  }
  port = ntohs(address.sin_port);
  return listener;
}

// Returns nothing if the query is malformed.
std::optional<HttpRequest> Read(evhttp_request* exchange) {
  const auto or_empty = [](const char* text) { return text ? text : ""; };
  const evhttp_uri* const uri = evhttp_request_get_evhttp_uri(exchange);
  evkeyvalq query = {};
  if (evhttp_parse_query_str(or_empty(evhttp_uri_get_query(uri)), &query) != 0)
    return std::nullopt;
  HttpRequest request;
  for (const evkeyval* each = query.tqh_first; each; each = each->next.tqe_next)
    request.parameters[each->key] = each->value;
  evhttp_clear_headers(&query);
  request.path = or_empty(evhttp_uri_get_path(uri));
  request.host = or_empty(
      evhttp_find_header(evhttp_request_get_input_headers(exchange), "Host"));
  return request;
}

// This frees `exchange`, also if the browser has gone.
void Reply(evhttp_request* exchange, const HttpResponse& response) {
  evkeyvalq* const headers = evhttp_request_get_output_headers(exchange);
  evhttp_add_header(headers, "Content-Type", response.content_type.c_str());
  evhttp_add_header(headers, "Allow", "GET");
  evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
  // The address is a secret, and the answers are private.
  evhttp_add_header(headers, "Cache-Control", "no-store");
  evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
  if (evhttp_request_get_command(exchange) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(exchange),
                 response.body.data(), response.body.size());
  }
  evhttp_send_reply(exchange, response.status, /*reason=*/nullptr,
                    /*databuf=*/nullptr);
}

// Only the thread that calls Run touches libevent.
class Server {
 public:
  explicit Server(const HttpHandler& handler) : handler_(handler) {}

  ~Server() {
    for (Call& call : calls_) call.thread.request_stop();
    for (Call& call : calls_) Finish(call);
  }

  absl::Status Start(Descriptor listener) {
    if (base_ != nullptr) http_.reset(evhttp_new(base_.get()));
    if (http_ == nullptr || !finished_.is_open() ||
        evhttp_accept_socket(http_.get(), listener.Release()) != 0 ||
        !Watch(finished_.get(), EV_READ, &Server::OnFinished) ||
        !Watch(SIGINT, EV_SIGNAL, &Server::OnSignal) ||
        !Watch(SIGTERM, EV_SIGNAL, &Server::OnSignal)) {
      return absl::ErrnoToStatus(errno, "cannot start to serve HTTP");
    }
    // A browser may hang up in the middle of a response.
    std::signal(SIGPIPE, SIG_IGN);
    // libevent would call other methods unimplemented, where 405 is right.
    evhttp_set_allowed_methods(http_.get(), UINT16_MAX);
    evhttp_set_max_headers_size(http_.get(), kMaxRequestBytes);
    evhttp_set_max_body_size(http_.get(), kMaxRequestBytes);
    evhttp_set_gencb(
        http_.get(),
        [](evhttp_request* exchange, void* self) {
          static_cast<Server*>(self)->OnRequest(exchange);
        },
        this);
    return absl::OkStatus();
  }

  absl::Status Run() {
    if (event_base_dispatch(base_.get()) == 0) return absl::OkStatus();
    return absl::ErrnoToStatus(errno, "cannot wait for HTTP requests");
  }

 private:
  struct Call {
    evhttp_request* exchange = nullptr;
    // It belongs to the thread until `is_done` is set.
    HttpResponse response;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  bool Watch(int source, int kind, event_callback_fn callback) {
    event* const watcher =
        event_new(base_.get(), source, static_cast<int16_t>(kind | EV_PERSIST),
                  callback, this);
    if (watcher == nullptr) return false;
    watchers_.emplace_back(watcher, event_free);
    return event_add(watcher, /*timeout=*/nullptr) == 0;
  }

  void OnRequest(evhttp_request* exchange) {
    if (evhttp_request_get_command(exchange) != EVHTTP_REQ_GET)
      return Reply(exchange, {405, "only GET is allowed"});
    std::optional<HttpRequest> request = Read(exchange);
    if (!request)
      return Reply(exchange, {400, "the query is not NAME=VALUE&NAME=VALUE"});
    if (calls_.size() >= kMaxCalls)
      return Reply(exchange, {503, "too many requests are being answered"});
    Call& call = calls_.emplace_back();
    call.exchange = exchange;
    call.thread = std::jthread([this, &call, request = *std::move(request)](
                                   const std::stop_token& stop) {
      call.response = handler_(request, stop);
      call.is_done = true;
      eventfd_write(finished_.get(), 1);
    });
  }

  static void Finish(Call& call) {
    call.thread.join();
    Reply(call.exchange, call.response);
  }

  static void OnFinished(int descriptor, int16_t, void* self) {
    eventfd_t count = 0;
    eventfd_read(descriptor, &count);
    static_cast<Server*>(self)->calls_.remove_if([](Call& call) {
      if (!call.is_done) return false;
      Finish(call);
      return true;
    });
  }

  static void OnSignal(int, int16_t, void* self) {
    event_base_loopbreak(static_cast<Server*>(self)->base_.get());
  }

  const HttpHandler& handler_;
  // A call's thread writes to this, to wake the loop.
  const Descriptor finished_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  const Owned<event_base> base_{event_base_new(), event_base_free};
  Owned<evhttp> http_{nullptr, evhttp_free};
  std::vector<Owned<event>> watchers_;
  std::list<Call> calls_;
};

}  // namespace

absl::Status ServeHttp(int port, const HttpHandler& handler,
                       absl::FunctionRef<absl::Status(int port)> on_ready) {
  CANON_ASSIGN_OR_RETURN(Descriptor listener, Listen(port));
  Server server(handler);
  CANON_RETURN_IF_ERROR(server.Start(std::move(listener)));
  CANON_RETURN_IF_ERROR(on_ready(port));
  return server.Run();
}

}  // namespace canon::cli
