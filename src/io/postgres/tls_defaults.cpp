#include "io/postgres/tls_defaults.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/percent.h"
#include "base/text.h"
#include "base/url.h"
#include "io/remote/http_client.h"

namespace windrow {
namespace {

std::string variable_or_empty(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::string setting_of(const PostgresParameters& given, std::string_view keyword,
                       std::string otherwise) {
  for (const auto& [name, value] : given) {
    if (name == keyword && !value.empty()) otherwise = value;
  }
  return otherwise;
}

/// The hosts of a URL, without their ports and brackets, and with commas between them.
std::string hosts_in(std::string_view url) {
  std::string hosts;
  for (const std::string_view host : split(Url(url).host, ',')) {
    hosts += percent_decoded(host.starts_with('[') ? host.substr(1, host.find(']') - 1)
                                                   : host.substr(0, host.find(':')));
    hosts += ',';
  }
  hosts.pop_back();
  return hosts;
}

/// True for a Unix socket, which is also libpq's default, and for loopback.
bool is_on_this_machine(std::string_view host) {
  return host.empty() || host.starts_with('/') || host.starts_with('@') || host == "::1" ||
         equal_ignoring_case(host, "localhost") ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == host.npos);
}

}  // namespace

PostgresParameters tls_defaults_for(const PostgresParameters& given) {
  const auto setting = [&](std::string_view keyword, const char* variable) {
    return setting_of(given, keyword, variable_or_empty(variable));
  };
  if (!setting("sslmode", "PGSSLMODE").empty() || !setting("service", "PGSERVICE").empty())
    return {};
  const std::string in_url = hosts_in(given.front().second);
  const std::string hosts =
      setting_of(given, "host", in_url.empty() ? variable_or_empty("PGHOST") : in_url) + ',' +
      setting("hostaddr", "PGHOSTADDR");
  if (std::ranges::all_of(split(hosts, ','), is_on_this_machine)) return {};

  PostgresParameters defaults = {{"sslmode", "verify-full"}};
  std::error_code ignored;
  if (setting("sslrootcert", "PGSSLROOTCERT").empty() &&
      !std::filesystem::exists(variable_or_empty("HOME") + "/.postgresql/root.crt", ignored))
    defaults.emplace_back("sslrootcert", system_ca_file());
  return defaults;
}

}  // namespace windrow
