#include "tools/view/server.hpp"

#include <httplib.h>
#include <sys/random.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <future>

#include "core/stopwatch.hpp"
#include "tools/view/http/header_guards.hpp"
#include "tools/view/page_text.hpp"

namespace centerburst::view {
namespace {

using namespace std::chrono_literals;
using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t most_body_bytes = 256 * kibibyte;
/// With the headers.
constexpr Index most_request_bytes = 320 * kibibyte;
constexpr std::size_t serving_threads = 32;
constexpr double ticket_seconds = 60;
constexpr auto progress_interval = 10ms;

/// 128 bits.
std::string make_secret() {
  std::array<unsigned char, 16> bits{};
  if (getentropy(bits.data(), bits.size()) != 0)
    fail(ErrorKind::output, "the system gives no random numbers for the viewer's token.");
  return fmt::format("{:02x}", fmt::join(bits, ""));
}

/// In a time that does not tell how much of it was right.
bool starts_with_secret(std::string_view path, std::string_view secret) {
  if (path.size() < secret.size()) return false;
  unsigned difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i)
    difference |= static_cast<unsigned>(path[i] ^ secret[i]);
  return difference == 0;
}

/// Any port will do, since ssh -L may forward another. A name that an attacker resolves to this
/// machine does not.
bool is_loopback_host(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon != std::string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  return host == loopback || host == "localhost" || host == "[::1]";
}

bool comes_from_own_page(const Request& request) {
  const std::string host = request.get_header_value("Host");
  if (request.get_header_value_count("Host") != 1 || !is_loopback_host(host)) return false;
  const std::size_t origins = request.get_header_value_count("Origin");
  return origins == 0 || (origins == 1 && request.get_header_value("Origin") == "http://" + host);
}

/// The library would read all of a body before it refuses it, and unpack one without a limit.
bool has_small_plain_body(const Request& request) {
  const std::string length = request.get_header_value("Content-Length");
  return !request.has_header("Transfer-Encoding") && !request.has_header("Content-Encoding") &&
         request.get_header_value_count("Content-Length") == (request.method == "POST" ? 1 : 0) &&
         length.size() < 10 && std::strtoul(length.c_str(), nullptr, 10) <= most_body_bytes;
}

class PageServer {
 public:
  PageServer(Session& session, const std::atomic<bool>& stop) : session_(session), stop_(stop) {
    server_.new_task_queue = [] { return new httplib::ThreadPool(serving_threads); };
    // The library's default would let a second program listen on the same port.
    server_.set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    server_.set_tcp_nodelay(true);
    // So the unread body of a refused request cannot pass for another request.
    server_.set_keep_alive_max_count(1);
    server_.set_keep_alive_timeout(1);
    server_.set_payload_max_length(most_body_bytes);
    server_.set_default_headers(
        {{"Content-Security-Policy",
          "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; "
          "connect-src 'self'; img-src data:; frame-ancestors 'none'; base-uri 'none'; "
          "form-action 'none'"},
         {"Cache-Control", "no-store"},
         {"Referrer-Policy", "same-origin"},
         {"X-Content-Type-Options", "nosniff"}});
    server_.set_pre_routing_handler([this](const Request& request, Response& response) {
      return admit(request, response) ? httplib::Server::HandlerResponse::Unhandled
                                      : httplib::Server::HandlerResponse::Handled;
    });
    server_.Get(root_, [](const Request& /*request*/, Response& response) { send_page(response); });
    server_.Post(root_ + "([a-z]{1,16})", [this](const Request& request, Response& response) {
      response.set_chunked_content_provider(
          "application/octet-stream",
          [this, question = request.matches[1].str(), body = request.body](
              std::size_t /*offset*/, httplib::DataSink& sink) {
            answer(question, body, sink);
            return true;
          });
    });
  }

  /// Returns the port.
  int bind(int port) {
    const int bound = port == 0                              ? server_.bind_to_any_port(loopback)
                      : server_.bind_to_port(loopback, port) ? port
                                                             : -1;
    if (bound < 0) {
      fail(ErrorKind::output, "cannot listen on port {} of {}: {}. Choose another with --port.",
           port, loopback, std::generic_category().message(errno));
    }
    return bound;
  }

  [[nodiscard]] Addresses addresses(int port) const {
    const std::string origin = fmt::format("http://{}:{}", loopback, port);
    return {origin + root_, origin + ticket_};
  }

  void listen(int port) {
    enlarge_thread_stacks();
    auto listening = std::async(std::launch::async, [&] { server_.listen_after_bind(); });
    while (listening.wait_for(20ms) != std::future_status::ready) {
      if (stop_ && server_.is_running()) server_.stop();
      cut_off_floods(port, most_request_bytes);
    }
  }

 private:
  /// Comes before the body is read. It answers a request that it does not admit.
  bool admit(const Request& request, Response& response) {
    const auto refuse = [&](int status, const std::string& reason) {
      response.status = status;
      response.set_content(reason + "\n", "text/plain");
      return false;
    };
    if (!comes_from_own_page(request)) return refuse(403, "Only the viewer's own page may ask.");
    if (starts_with_secret(request.path, ticket_) && age_.seconds() < ticket_seconds &&
        !is_ticket_used_.exchange(true)) {
      response.set_redirect(root_);
      return false;
    }
    if (!starts_with_secret(request.path, root_.substr(0, root_.size() - 1)))
      return refuse(403, "Open the whole address that restore view has printed.");
    if (request.path.size() < root_.size()) {
      response.set_redirect(root_);
      return false;
    }
    if (request.has_header("Range")) return refuse(416, "There are no ranges.");
    if (has_small_plain_body(request)) return true;
    return refuse(413, fmt::format("A request may have {} plain bytes, and must say how many.",
                                   most_body_bytes));
  }

  /// Through a provider, since the library would take long to compress a text.
  static void send_page(Response& response) {
    response.set_content_provider(
        page_text.size(), "text/html; charset=utf-8",
        [](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
          const std::string_view part = page_text.substr(offset, length);
          return sink.write(part.data(), part.size());
        });
  }

  void answer(const std::string& question, const std::string& body, httplib::DataSink& sink) {
    Reply reply([&](std::string_view bytes) { return sink.write(bytes.data(), bytes.size()); });
    const auto work =
        std::async(std::launch::async, [&] { session_.answer(question, body, reply); });
    while (work.wait_for(progress_interval) != std::future_status::ready) {
      reply.send_progress();
      if (stop_) reply.cancel();
    }
    sink.done();
  }

  Session& session_;
  const std::atomic<bool>& stop_;
  std::string root_ = "/" + make_secret() + "/";
  std::string ticket_ = "/" + make_secret();
  std::atomic<bool> is_ticket_used_ = false;
  Stopwatch age_;
  httplib::Server server_;
};

}  // namespace

void require_server() {}

void serve(Session& session, int port, const std::function<void(const Addresses&)>& on_listening,
           const std::atomic<bool>& stop) {
  PageServer server(session, stop);
  port = server.bind(port);
  on_listening(server.addresses(port));
  server.listen(port);
}

}  // namespace centerburst::view
