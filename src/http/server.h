#pragma once

#include <atomic>
#include <list>
#include <thread>

#include "base/doorbell.h"
#include "http/address.h"
#include "http/message.h"
#include "http/tls.h"

namespace windrow {

/// Serves HTTP/1.1 with a thread for each connection, so that none waits for another's silence.
class HttpServer {
 public:
  /// Takes the port, or throws a RunError. Clients wait until `serve`.
  explicit HttpServer(const ListenAddress& address, TlsContext tls = nullptr);
  /// A request that is with the handler still gets its answer. No client is waited for.
  ~HttpServer();

  const ListenAddress& address() const { return listener_.address; }
  bool is_loopback() const { return listener_.is_loopback; }

  /// Once. Returns at once.
  void serve(HttpHandler handler);

 private:
  struct Client {
    std::atomic<bool> has_left = false;
    std::jthread thread;
  };

  void accept_clients();
  void welcome(Descriptor socket);

  ListeningSocket listener_;
  TlsContext tls_;
  HttpHandler handler_;
  Descriptor stop_;  ///< Can be read once the server stops.
  std::atomic<bool> is_stopping_ = false;
  std::atomic<size_t> client_count_ = 0;
  Doorbell room_;
  std::list<Client> clients_;
  std::jthread acceptor_;
};

}  // namespace windrow
