#include "http/tls.h"

#include <openssl/err.h>
#include <openssl/sha.h>
#include <openssl/ssl.h>

#include <array>

#include "base/error.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

std::string tls_error() {
  const auto error = ERR_get_error();
  ERR_clear_error();
  if (ERR_GET_LIB(error) == ERR_LIB_SYS) {
    return std::generic_category().message(ERR_GET_REASON(error));
  }
  const char* reason = ERR_reason_error_string(error);
  return reason == nullptr ? "OpenSSL gives no reason" : reason;
}

std::array<unsigned char, SHA256_DIGEST_LENGTH> digest_of(std::string_view text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  if (SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data()) ==
      nullptr) {
    throw RunError("cannot check a token: {}", tls_error());
  }
  return digest;
}

}  // namespace

TlsContext load_tls_context(const std::string& certificate_file, const std::string& key_file) {
  TlsContext context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) throw RunError("cannot set up TLS: {}; check OpenSSL's settings", tls_error());
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // OpenSSL would ask for a key's password on the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate_file.c_str()) != 1) {
    throw RunError("cannot use the certificate {}: {}; give a PEM file",
                   quote_path(certificate_file), tls_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    throw RunError("cannot use the key {}: {}; give the certificate's key, as PEM with no password",
                   quote_path(key_file), tls_error());
  }
  return context;
}

bool is_same_secret(std::string_view a, std::string_view b) {
  return CRYPTO_memcmp(digest_of(a).data(), digest_of(b).data(), SHA256_DIGEST_LENGTH) == 0;
}

}  // namespace windrow
