#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "http/tls.h"
#include "storage/descriptor.h"
#include "time/clock.h"

struct ssl_st;

namespace windrow {

/// One client's bytes, plain or through TLS. For one thread.
class Connection {
 public:
  /// `socket` does not block. Every wait ends once the descriptor `stop` can be read.
  Connection(Descriptor socket, const TlsContext& tls, int stop);

  /// 0 if nothing came by `deadline`, or it is no longer open.
  size_t read(std::span<char> into, Moment deadline);
  bool write(std::string_view bytes, Moment deadline);
  bool is_open() const { return is_open_; }

  /// Lets the client finish sending, since a close on unread bytes can take our answer with it.
  void hang_up(Moment deadline);

 private:
  /// Repeats `attempt`, which acts as recv or SSL_read does, until it has moved some bytes.
  template <class Attempt>
  size_t transfer(short event, Moment deadline, Attempt attempt);
  bool wait_for(short event, Moment deadline);

  Descriptor socket_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  int stop_;
  bool is_open_ = true;
};

}  // namespace windrow
