#include "io/remote/http_client.h"

#include <openssl/evp.h>

#include <algorithm>
#include <filesystem>

#include "base/module.h"
#include "base/text.h"
#include "io/remote/libcurl.h"

namespace windrow {
namespace {

const Libcurl& curl() {
  static const Libcurl& library = []() -> const Libcurl& {
    const auto& loaded = *static_cast<const Libcurl*>(load_module("curl", "HTTP requests"));
    if (const CURLcode code = loaded.global_init(CURL_GLOBAL_DEFAULT); code != CURLE_OK)
      throw RunError("libcurl cannot start: {}", loaded.easy_strerror(code));
    return loaded;
  }();
  return library;
}

/// What libcurl's callbacks share during one attempt.
struct Transfer {
  Retry& retry;
  size_t max_bytes;
  std::string body;
  bool is_cut_off = false;

  static size_t take(char* bytes, size_t /*one*/, size_t count, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    const size_t room = transfer.max_bytes - transfer.body.size();
    transfer.body.append(bytes, std::min(count, room));
    transfer.is_cut_off = count > room;
    return transfer.is_cut_off ? 0 : count;
  }

  static int poll(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    return static_cast<Transfer*>(self)->retry.must_stop() ? 1 : 0;
  }
};

/// True for the failures that a server which restarts or a network which falters can cause.
bool may_pass(CURLcode code) {
  constexpr CURLcode kPassing[] = {CURLE_COULDNT_RESOLVE_PROXY,
                                   CURLE_COULDNT_RESOLVE_HOST,
                                   CURLE_COULDNT_CONNECT,
                                   CURLE_OPERATION_TIMEDOUT,
                                   CURLE_SSL_CONNECT_ERROR,
                                   CURLE_GOT_NOTHING,
                                   CURLE_SEND_ERROR,
                                   CURLE_RECV_ERROR,
                                   CURLE_PARTIAL_FILE,
                                   CURLE_HTTP2,
                                   CURLE_HTTP2_STREAM,
                                   CURLE_ABORTED_BY_CALLBACK};
  return std::ranges::count(kPassing, code) > 0;
}

std::string base64_of(const std::string& bytes) {
  std::string text(4 * (bytes.size() / 3 + 1) + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<uint8_t*>(text.data()),
                              reinterpret_cast<const uint8_t*>(bytes.data()),
                              static_cast<int>(bytes.size())));
  return text;
}

}  // namespace

std::string system_ca_file() {
  if (const char* chosen = std::getenv("SSL_CERT_FILE")) return chosen;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem"}) {
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) return path;
  }
  return {};
}

HttpClient::HttpClient(Options options)
    : options_(std::move(options)), handle_(curl().easy_init(), curl().easy_cleanup) {
  if (!handle_) throw std::bad_alloc();
  if (const size_t colon = options_.login.find(':'); colon != std::string::npos)
    options_.secrets.keep(options_.login.substr(colon + 1));
  options_.secrets.keep(base64_of(options_.login));  // An answer may quote the request's headers.
  if (options_.ca_file.empty()) options_.ca_file = system_ca_file();
}

RemoteAnswer HttpClient::send(const RemoteRequest& request) {
  const std::string& name = options_.remote.name;
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl().slist_append(nullptr, "Expect:"), curl().slist_free_all);
  for (const std::string& header : request.headers) {
    if (header.find_first_of("\r\n") != header.npos)
      throw UsageError("{}: a header holds a line end; take it out", name);
    if (!headers || curl().slist_append(headers.get(), header.c_str()) == nullptr)
      throw std::bad_alloc();
  }

  Retry retry(options_.remote);
  Transfer transfer{retry, options_.max_answer_bytes};
  char detail[CURL_ERROR_SIZE] = "";
  void* const handle = handle_.get();
  const auto set = [&](CURLoption option, auto value) {
    curl().easy_setopt(handle, option, value);
  };
  // A reset keeps the connection, and drops the pointers into this call's variables.
  const std::unique_ptr<void, void (*)(void*)> resetter(handle, curl().easy_reset);
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_USERAGENT, "windrow");
  set(CURLOPT_HTTPHEADER, headers.get());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, static_cast<long>(options_.timeout.count()));
  set(CURLOPT_ERRORBUFFER, detail);
  set(CURLOPT_WRITEFUNCTION, &Transfer::take);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_XFERINFOFUNCTION, &Transfer::poll);
  set(CURLOPT_XFERINFODATA, &transfer);
  if (!options_.login.empty()) set(CURLOPT_USERPWD, options_.login.c_str());
  if (!options_.ca_file.empty()) {
    set(CURLOPT_CAINFO, options_.ca_file.c_str());
    set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
  }
  if (request.body) {
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body->size()));
    set(CURLOPT_POSTFIELDS, request.body->empty() ? "" : request.body->data());
  }

  // Some servers answer 409 for good, so it is waited out for only about a minute.
  int conflicts_left = request.has_idempotency_key ? 14 : 0;
  for (bool is_repeat = false;; is_repeat = true) {
    const CURLcode code = curl().easy_perform(handle);
    RemoteAnswer answer{.body = std::exchange(transfer.body, {})};
    if (!std::exchange(transfer.is_cut_off, false) && code != CURLE_OK) {
      const std::string why =
          options_.secrets.hidden_in(*detail != '\0' ? detail : curl().easy_strerror(code));
      if (code == CURLE_PEER_FAILED_VERIFICATION && options_.ca_option) {
        throw RunError("{}: {}; check the host's name, or name its authority with {} FILE", name,
                       why, *options_.ca_option);
      }
      if (!may_pass(code)) throw RunError("{}: {}; check the address and its settings", name, why);
      retry.wait(why);
      continue;
    }
    long status = 0;
    curl().easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    answer.status = static_cast<int>(status);
    const bool is_in_progress = status == 409 && is_repeat && conflicts_left-- > 0;
    if (status != 408 && status != 429 && status / 100 != 5 && !is_in_progress) {
      retry.succeed();
      return answer;
    }
    // libcurl reads both forms of the header: seconds, and a date.
    curl_off_t seconds = 0;
    curl().easy_getinfo(handle, CURLINFO_RETRY_AFTER, &seconds);
    constexpr curl_off_t kOneDay = 86'400;
    retry.wait(describe(answer), std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, kOneDay)));
  }
}

std::string HttpClient::describe(const RemoteAnswer& answer) const {
  constexpr size_t kShownBytes = 500;
  // Secrets are hidden first, since cutting the text could leave half of one.
  std::string shown = options_.secrets.hidden_in(trim(answer.body));
  if (shown.size() > kShownBytes) shown = printable(shown.substr(0, kShownBytes)) + "...";
  return fmt::format("it answered {}{}{}", answer.status, shown.empty() ? "" : ": ", shown);
}

}  // namespace windrow
