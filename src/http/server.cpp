#include "http/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "http/conversation.h"

namespace windrow {
namespace {

/// With this many, each is asked to leave after its request, so that those who wait get a turn.
constexpr size_t kMostClients = 256;

}  // namespace

HttpServer::HttpServer(const ListenAddress& address, TlsContext tls)
    : listener_(address), tls_(std::move(tls)), stop_(::eventfd(0, EFD_CLOEXEC)) {
  if (!stop_.is_open()) {
    throw RunError("cannot listen on {}: {}; raise ulimit -n", address.text(), last_error());
  }
}

HttpServer::~HttpServer() {
  is_stopping_ = true;
  ::eventfd_write(stop_.get(), 1);
  room_.ring();
}

void HttpServer::serve(HttpHandler handler) {
  handler_ = std::move(handler);
  acceptor_ = std::jthread([this] { accept_clients(); });
}

void HttpServer::accept_clients() {
  constexpr std::chrono::milliseconds kPause{100};
  while (!is_stopping_) {
    clients_.remove_if([](const Client& client) { return client.has_left.load(); });
    if (client_count_ >= kMostClients) {
      room_.wait(kPause);
      continue;
    }
    pollfd waits[] = {{listener_.socket.get(), POLLIN, 0}, {stop_.get(), POLLIN, 0}};
    ::poll(waits, 2, -1);
    Descriptor socket(
        ::accept4(listener_.socket.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (socket.is_open()) {
      welcome(std::move(socket));
    } else if (errno != EAGAIN) {
      room_.wait(kPause);  // out of descriptors, most likely
    }
  }
}

// A client for which there is no thread or memory is cut off. It was promised nothing, so that is
// no reason to end the run.
void HttpServer::welcome(Descriptor socket) {
  Client& client = clients_.emplace_back();
  ++client_count_;
  const auto leave = [this, &client] {
    --client_count_;
    client.has_left = true;
    room_.ring();
  };
  try {
    client.thread = std::jthread([this, leave, socket = std::move(socket)]() mutable {
      try {
        Connection connection(std::move(socket), tls_, stop_.get());
        converse(connection, handler_,
                 [this] { return is_stopping_ || client_count_ >= kMostClients; });
        leave();
      } catch (const std::bad_alloc&) {
        leave();
      }
    });
  } catch (const std::system_error&) {
    leave();
  }
}

}  // namespace windrow
