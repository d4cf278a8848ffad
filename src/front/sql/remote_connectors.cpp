#include "front/sql/remote_connectors.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/text.h"
#include "base/url.h"

namespace windrow::sql {
namespace {

std::string as_url_part(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    encoded += is_made_of({&c, 1}, "_-") ? std::string{c}
                                         : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

/// The output expands the variables within an address, but its scheme must be known before that.
std::string url_in(const TableOptions::Property& property) {
  if (!is_one_variable(property.value)) return property.value;
  return escape_variables(Secrets().expand(property.value, "'url'"));
}

/// Flink puts the name into its statements as it stands, so PostgreSQL's rules for quotes hold.
std::string table_parameter(std::string_view name) {
  std::string encoded;
  bool is_quoted = false;
  for (size_t at = 0; at < name.size(); ++at) {
    const std::string_view c = name.substr(at, 1);
    if (is_quoted && name.substr(at).starts_with(R"("")")) {
      encoded += as_url_part(name.substr(at++, 1));
    } else if (c == "\"") {
      is_quoted = !is_quoted;
    } else {
      encoded += is_quoted ? as_url_part(c) : c == "." ? "." : as_url_part(ascii_lower(c));
    }
  }
  return encoded;
}

/// Gives the parameters of PostgreSQL's JDBC driver the names that libpq has for them.
std::string libpq_parameters(const TableOptions::Property& url, std::string_view query) {
  constexpr std::string_view kSame[] = {"user",    "password", "sslmode",     "sslrootcert",
                                        "sslcert", "sslkey",   "sslpassword", "options"};
  constexpr std::string_view kIgnored[] = {"reWriteBatchedInserts", "stringtype", "tcpKeepAlive",
                                           "prepareThreshold", "socketTimeout"};
  std::string parameters;
  for (const std::string_view item : split(query, '&')) {
    const std::string_view name = item.substr(0, item.find('='));
    const std::string value(item.substr(std::min(item.size(), name.size() + 1)));
    if (std::ranges::count(kSame, name) > 0) {
      parameters += fmt::format("&{}={}", name, value);
    } else if (name == "ssl") {
      // It comes first, so that sslmode can replace it.
      parameters.insert(0, value == "false" ? "&sslmode=prefer" : "&sslmode=verify-full");
    } else if (name == "ApplicationName") {
      parameters += "&application_name=" + value;
    } else if (name == "connectTimeout") {
      parameters += "&connect_timeout=" + value;
    } else if (name == "currentSchema") {
      parameters += "&options=-csearch_path%3D" + value;
    } else if (!item.empty() && std::ranges::count(kIgnored, name) == 0) {
      TableOptions::refuse(
          url,
          "this has a parameter that is not supported; keep only user, password, "
          "options, currentSchema, ApplicationName, connectTimeout and those of SSL");
    }
  }
  return parameters;
}

}  // namespace

std::string postgres_url_of(const TableDefinition& table, TableOptions& options) {
  const TableOptions::Property& property = options.require("url", "jdbc:postgresql://HOST/DB");
  const std::string typed = url_in(property);
  if (!typed.starts_with("jdbc:postgresql://")) {
    TableOptions::refuse(property,
                         "only PostgreSQL is supported; write 'jdbc:postgresql://HOST:PORT/DB'");
  }
  const std::string_view url = std::string_view(typed).substr(typed.find(':') + 1);
  const std::string_view query = Url(url).query;
  std::string address(url.substr(0, url.size() - query.size()));
  if (!address.ends_with('?')) address += '?';
  address += "table=" + table_parameter(options.require("table-name", "results").value) + "&key=";
  for (const std::string& column : table.primary_key)
    address += (address.ends_with('=') ? "" : ",") + as_url_part(column);
  address += libpq_parameters(property, query);
  if (const auto* user = options.find("username")) address += "&user=" + as_url_part(user->value);
  if (const auto* password = options.find("password"))
    address += "&password=" + as_url_part(password->value);
  options.ignore({"driver", "connection.max-retry-timeout", "lookup.", "sink.buffer-flush.",
                  "sink.max-retries"});
  return address;
}

bool deletes_by_key(const TableDefinition& table) {
  TableOptions options(table);
  const TableOptions::Property* connector = options.find("connector");
  return connector != nullptr && equal_ignoring_case(connector->value, "jdbc") &&
         !table.primary_key.empty();
}

void add_webhook(TableAddress& address, TableOptions& options) {
  const TableOptions::Property& property = options.require("url", "https://HOST/PATH");
  address.paths = {url_in(property)};
  if (!address.paths[0].starts_with("http://") && !address.paths[0].starts_with("https://"))
    TableOptions::refuse(property, "this is no webhook's address; write 'https://HOST/PATH'");
  constexpr std::string_view kHeader = "header.";
  options.ignore({kHeader});
  for (const TableOptions::Property& header : options.all()) {
    if (!header.key.starts_with(kHeader)) continue;
    address.settings[opt::kHttpHeader].push_back(header.key.substr(kHeader.size()) + ": " +
                                                 header.value);
  }
  if (options.find("body") != nullptr)
    address.settings[opt::kHttpBody] = {options.choice("body", {"lines", "object"})};
  if (const auto timeout = options.duration("timeout"))
    address.settings[opt::kHttpTimeout] = {*timeout};
  if (const auto* authorities = options.find("ca"))
    address.settings[opt::kHttpCa] = {authorities->value};
}

}  // namespace windrow::sql
