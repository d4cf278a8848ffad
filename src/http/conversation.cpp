// cpp-httplib parses requests and writes answers here, but it is given neither the socket nor the
// last word. By itself, version 0.11 bounds neither headers nor chunked or packed bodies, takes a
// body that was cut short for a whole one, and reads the body of a refused request as the next.

#include "http/conversation.h"

#include <httplib.h>

#include "base/text.h"
#include "format/compression.h"

namespace windrow {
namespace {

constexpr size_t kMostHeadBytes = size_t{64} << 10;
constexpr std::chrono::seconds kMostSilence{75};  // above the minute for which proxies keep theirs
constexpr std::chrono::seconds kMostRequestTime{60};
constexpr std::chrono::seconds kMostHangUpTime{5};

/// Gives no more bytes than it was allowed to, and keeps what is written until it is flushed.
class RationedStream final : public httplib::Stream {
 public:
  explicit RationedStream(Connection& connection) : connection_(connection) {}

  bool has_bytes_by(Moment deadline) {
    if (unread_.empty()) unread_ = {buffer_.data(), connection_.read(buffer_, deadline)};
    return !unread_.empty();
  }
  void begin_request() {
    deadline_ = now() + kMostRequestTime;
    allow(kMostHeadBytes);
  }
  void allow(size_t bytes) { ration_ = bytes; }
  bool is_overdue() const { return now() >= deadline_; }
  bool is_used_up() const { return ration_ == 0; }
  bool is_after_blank_line() const { return (last_bytes_ & 0xFFFFFF) == 0x0A0D0A; }
  bool flush() { return connection_.write(std::exchange(unsent_, {}), now() + kMostRequestTime); }

  /// The end of the bytes is a failure too, since no request ends that way.
  ssize_t read(char* into, size_t size) override {
    if (is_used_up() || !has_bytes_by(deadline_)) return -1;
    size = unread_.copy(into, std::min(size, ration_));
    unread_.remove_prefix(size);
    ration_ -= size;
    for (size_t i = size - std::min<size_t>(size, 3); i < size; ++i) {
      last_bytes_ = last_bytes_ << 8 | static_cast<uint8_t>(into[i]);
    }
    return static_cast<ssize_t>(size);
  }
  ssize_t write(const char* bytes, size_t size) override {
    unsent_.append(bytes, size);
    return static_cast<ssize_t>(size);
  }
  bool is_readable() const override { return true; }
  bool is_writable() const override { return true; }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  Connection& connection_;
  std::array<char, size_t{32} << 10> buffer_;
  std::string_view unread_;
  std::string unsent_;
  size_t ration_ = 0;
  uint32_t last_bytes_ = 0;
  Moment deadline_;
};

HttpRefusal too_large(size_t limit) {
  return {413, "the body is above the limit of {}; send less at a time", count_of(limit, "byte")};
}

class PackedBody final : public ByteSource {
 public:
  explicit PackedBody(std::string_view bytes) : rest_(bytes) {}

  std::optional<size_t> read(std::span<char> into, Patience /*patience*/) override {
    const size_t size = rest_.copy(into.data(), into.size());
    rest_.remove_prefix(size);
    return size;
  }

 private:
  std::string_view rest_;
};

std::string unpack_body(std::string_view packed, size_t limit) {
  std::string body;
  std::array<char, size_t{16} << 10> piece;
  try {
    const auto source = decompressed(std::make_unique<PackedBody>(packed));
    while (const size_t size = source->read(piece, Patience{}).value_or(0)) {
      if (size > limit - body.size()) throw too_large(limit);
      body.append(piece.data(), size);
    }
  } catch (const RunError& error) {
    throw HttpRefusal(400, "{}", error.what());
  }
  return body;
}

class Conversation final : private httplib::Server {
 public:
  Conversation(Connection& connection, const HttpHandler& handler)
      : stream_(connection), handler_(handler) {
    Get("/", [this](const httplib::Request&, httplib::Response& response) {
      answer(response, nullptr);
    });
    Post("/", [this](const httplib::Request&, httplib::Response& response,
                     const httplib::ContentReader& reader) { answer(response, &reader); });
    set_post_routing_handler([this](const httplib::Request&, httplib::Response& response) {
      response.headers.erase("Keep-Alive");
      if (!is_between_requests_ && !response.has_header("Connection")) {
        response.set_header("Connection", "close");
      }
    });
  }

  bool has_request_by(Moment deadline) { return stream_.has_bytes_by(deadline); }

  /// True if another request may follow.
  bool serve_request(bool is_last) {
    stream_.begin_request();
    is_between_requests_ = false;
    const bool is_answered = process_request(stream_, is_last, is_last,
                                             [this](httplib::Request& head) { take_over(head); });
    return stream_.flush() && is_answered && is_between_requests_ && !is_last;
  }

 private:
  /// Keeps the request, and leaves the library only what it needs to find the body's end.
  void take_over(httplib::Request& head) {
    for (const char* added : {"REMOTE_ADDR", "REMOTE_PORT", "LOCAL_ADDR", "LOCAL_PORT"}) {
      head.headers.erase(added);
    }
    request_ = {head.method, head.path};
    for (const auto& [name, value] : head.headers) {
      request_.headers.emplace_back(ascii_lower(name), value);
    }
    framings_ = head.headers.count("Content-Length") + head.headers.count("Transfer-Encoding");
    is_between_requests_ =
        framings_ == 0 || (framings_ == 1 && request_.header("content-length") == "0");

    for (const char* name : {"Accept-Encoding", "Content-Encoding", "Content-Type", "Expect"}) {
      head.headers.erase(name);
    }
    head.ranges.clear();
    head.path = "/";
    if (head.method != "HEAD") head.method = "POST";
  }

  void answer(httplib::Response& response, const httplib::ContentReader* reader) {
    request_.read_body = [this, reader](size_t limit) {
      return is_between_requests_ || reader == nullptr ? "" : read_body(*reader, limit);
    };
    const HttpAnswer given = handler_(request_);
    response.status = given.status;
    if (!given.body.empty()) response.set_content(given.body, given.content_type);
    for (const auto& [name, value] : given.headers) response.set_header(name, value);
  }

  /// Nothing if the body comes in chunks.
  std::optional<uint64_t> declared_length() const {
    if (framings_ == 1) {
      if (equal_ignoring_case(request_.header("transfer-encoding").value_or(""), "chunked")) {
        return std::nullopt;
      }
      const std::string_view text = request_.header("content-length").value_or("");
      if (const auto length = number_in<uint64_t>(text)) return length;
    }
    throw HttpRefusal(400, "the body's length is unclear; send one Content-Length, or chunks");
  }

  std::string read_body(const httplib::ContentReader& reader, size_t limit) {
    const std::optional<uint64_t> length = declared_length();
    if (length > limit) throw too_large(limit);
    const std::string packing =
        ascii_lower(request_.header("content-encoding").value_or("identity"));
    if (packing != "identity" && packing != "gzip" && packing != "zstd") {
      throw HttpRefusal(415, "the Content-Encoding {} is not known; use gzip, zstd or none",
                        quote(packing));
    }
    if (equal_ignoring_case(request_.header("expect").value_or(""), "100-continue")) {
      static_cast<httplib::Stream&>(stream_).write("HTTP/1.1 100 Continue\r\n\r\n");
      stream_.flush();
    }

    stream_.allow(2 * limit + kMostHeadBytes);  // with room for the sizes of chunks
    std::string body;
    const bool has_ended = reader(
        [&](const char* bytes, size_t size) { return body.append(bytes, size).size() <= limit; });
    if (body.size() > limit || stream_.is_used_up()) throw too_large(limit);
    if (!has_ended || (!length && !stream_.is_after_blank_line())) {
      throw HttpRefusal(stream_.is_overdue() ? 408 : 400,
                        "the body did not come whole; send it again");
    }
    is_between_requests_ = true;
    return packing == "identity" ? std::move(body) : unpack_body(body, limit);
  }

  RationedStream stream_;
  const HttpHandler& handler_;
  HttpRequest request_;
  size_t framings_ = 0;  ///< How many headers say where the body ends.
  bool is_between_requests_ = false;
};

}  // namespace

void converse(Connection& connection, const HttpHandler& handler,
              const std::function<bool()>& should_leave) {
  Conversation conversation(connection, handler);
  for (Moment heard_at = now(); connection.is_open();) {
    if (conversation.has_request_by(now() + std::chrono::seconds(1))) {
      if (!conversation.serve_request(should_leave())) {
        connection.hang_up(now() + kMostHangUpTime);
        return;
      }
      heard_at = now();
    } else if (should_leave() || now() - heard_at > kMostSilence) {
      return;
    }
  }
}

}  // namespace windrow
