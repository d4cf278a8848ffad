#include "io/kafka/schema_registry.h"

#include <simdjson.h>

#include "base/option_ids.h"
#include "base/percent.h"
#include "base/text.h"
#include "base/url.h"
#include "table/value_text.h"

namespace windrow {
namespace {

/// Returns `otherwise` if the JSON has no such member.
template <class Wanted>
Wanted member_or(simdjson::simdjson_result<simdjson::dom::element> json, std::string_view name,
                 Wanted otherwise) {
  Wanted value{};
  return json[name].get(value) == simdjson::SUCCESS ? value : otherwise;
}

std::string subject_path(std::string_view subject) {
  std::string path = "/subjects/";
  for (const char c : subject) {
    path += is_made_of({&c, 1}, "-_.") ? std::string{c}
                                       : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return path;
}

/// Tells the registry's own 404 from that of a server at a wrong address.
bool says_not_found(const RemoteAnswer& answer) {
  simdjson::dom::parser parser;
  return answer.status == 404 &&
         member_or<int64_t>(parser.parse(answer.body), "error_code", 0) / 100 == 404;
}

}  // namespace

/// The registry's answer about one schema.
struct SchemaRegistry::Entry {
  std::string text;
  std::string type;
  std::vector<std::pair<std::string, std::string>> references;  ///< Each has a name and a path.
};

SchemaKind kind_of_schema(const std::string& text) {
  if (trim(text).find_first_of("{[\"") != 0) return SchemaKind::kProtobuf;
  simdjson::dom::parser parser;
  const auto json = parser.parse(text);
  const bool is_json_schema = member_or<std::string_view>(json, "type", "") == "object" ||
                              json["$schema"].error() == simdjson::SUCCESS;
  return is_json_schema ? SchemaKind::kJson : SchemaKind::kAvro;
}

void check_registry_url(std::string_view url) {
  const Url parts(url);
  if (parts.has_stray_password() || parts.path.find('@') != std::string_view::npos)
    throw UsageError(At{opt::kSchemaRegistry}, "percent-encode the password in this address");
  if (url.starts_with("${") ||
      ((parts.scheme == "http" || parts.scheme == "https") && !parts.host.empty() &&
       parts.query.empty() && parts.host.find(',') == std::string_view::npos))
    return;
  throw UsageError(At{opt::kSchemaRegistry}, "give one address, such as http://localhost:8081");
}

SchemaRegistry::SchemaRegistry(const Options& options)
    : name_("the schema registry " + without_secrets(options.url)),
      notify_(options.notify),
      headers_{"Content-Type: application/vnd.schemaregistry.v1+json"} {
  const KafkaProperties& properties = options.properties;
  HttpClient::Options client{.remote = {name_, options.notify, options.is_stopping},
                             .secrets = properties.secrets(),
                             .login = properties.of_registry("basic.auth.user.info"),
                             .ca_file = options.ca_file,
                             .ca_option = opt::kSchemaRegistryCa};
  // The login is expanded apart from the rest, since a password may hold a slash.
  const Url typed(options.url);
  base_url_ = options.url;
  if (!typed.user.empty()) {
    client.login = client.secrets.expand(percent_decoded(typed.user), opt::kSchemaRegistry);
    base_url_.erase(typed.user.data() - options.url.data(), typed.user.size() + 1);
  }
  base_url_ = client.secrets.expand(base_url_, opt::kSchemaRegistry);
  check_registry_url(base_url_);
  while (base_url_.ends_with('/')) base_url_.pop_back();
  if (const std::string token = properties.of_registry("bearer.auth.token"); !token.empty())
    headers_.push_back("Authorization: Bearer " + token);
  client_.emplace(std::move(client));
}

RemoteAnswer SchemaRegistry::send(const std::string& path, std::optional<std::string_view> body) {
  return client_->send({base_url_ + path, headers_, body});
}

void SchemaRegistry::refuse(const RemoteAnswer& answer, const Phrase& cure) const {
  throw RunError("{}: {}; {}", name_, client_->describe(answer),
                 answer.status == 401 || answer.status == 403
                     ? Phrase("give a login that may do this, as in {} "
                              "'basic.auth.user.info=USER:${{PASSWORD}}'",
                              opt::kKafkaOption)
                     : cure);
}

SchemaRegistry::Entry SchemaRegistry::entry_in(const RemoteAnswer& answer) const {
  simdjson::dom::parser parser;
  const auto json = parser.parse(answer.body);
  Entry entry{std::string(member_or<std::string_view>(json, "schema", "")),
              std::string(member_or<std::string_view>(json, "schemaType", ""))};
  if (!answer.is_ok() || entry.text.empty()) {
    refuse(answer, says_not_found(answer) ? Phrase("a schema refers to this one, so restore it")
                                          : Phrase("check {}, which must lead to Confluent's API",
                                                   opt::kSchemaRegistry));
  }
  simdjson::dom::array references;
  if (json["references"].get(references) != simdjson::SUCCESS) return entry;
  for (simdjson::dom::element reference : references) {
    const simdjson::simdjson_result<simdjson::dom::element> one{simdjson::dom::element(reference)};
    // A version that was deleted softly still serves the schemas that refer to it.
    entry.references.emplace_back(
        member_or<std::string_view>(one, "name", ""),
        fmt::format("{}/versions/{}?deleted=true",
                    subject_path(member_or<std::string_view>(one, "subject", "")),
                    member_or<int64_t>(one, "version", -1)));
  }
  return entry;
}

void SchemaRegistry::add_references(const Entry& entry, std::set<std::string>& seen,
                                    SchemaText& schema) {
  constexpr size_t kMostReferences = 1000;
  for (const auto& [name, path] : entry.references) {
    if (!seen.insert(name + path).second) continue;
    if (seen.size() > kMostReferences) {
      throw RunError("{}: a schema refers to more than {} others; register it with fewer", name_,
                     kMostReferences);
    }
    const Entry other = entry_in(send(path));
    add_references(other, seen, schema);
    schema.references.push_back({name, other.text});
  }
}

std::optional<SchemaRegistry::Found> SchemaRegistry::fetch(uint32_t id) {
  const RemoteAnswer answer = send(fmt::format("/schemas/ids/{}", id));
  if (says_not_found(answer)) return std::nullopt;
  return schema_in(answer);
}

std::optional<SchemaRegistry::Found> SchemaRegistry::fetch_latest(const std::string& subject) {
  const RemoteAnswer answer = send(subject_path(subject) + "/versions/latest");
  if (answer.status == 404) return std::nullopt;
  // Where subjects are not named after topics, a login need have no right to this one.
  if (answer.status != 403) return schema_in(answer);
  notify_(fmt::format("{}: {}; older records get their defaults only if this login may read {}",
                      name_, client_->describe(answer), quote(subject)));
  return std::nullopt;
}

SchemaRegistry::Found SchemaRegistry::schema_in(const RemoteAnswer& answer) {
  const Entry entry = entry_in(answer);
  // Confluent's registry leaves out the type of Avro schemas, and some others that of any schema.
  Found found{entry.type == "JSON" ? SchemaKind::kJson : kind_of_schema(entry.text), {entry.text}};
  std::set<std::string> seen;
  if (found.kind != SchemaKind::kJson) add_references(entry, seen, found.schema);
  return found;
}

uint32_t SchemaRegistry::add(const std::string& subject, const std::string& schema) {
  std::string body = R"({"schema":)";
  append_json_string(body, schema);
  body += '}';
  // Looking a schema up needs only the right to read.
  RemoteAnswer answer = send(subject_path(subject), body);
  if (answer.status == 404) answer = send(subject_path(subject) + "/versions", body);
  simdjson::dom::parser parser;
  const auto id = member_or<int64_t>(parser.parse(answer.body), "id", -1);
  if (answer.is_ok() && id >= 0 && id <= INT32_MAX) return static_cast<uint32_t>(id);
  refuse(answer,
         answer.status == 409
             ? Phrase("the results do not go with the earlier schemas of {}; give one that "
                      "does with {}, or another {}",
                      quote(subject), opt::kOutputSchema, opt::kSchemaSubject)
             : Phrase("check {}, which must lead to Confluent's API", opt::kSchemaRegistry));
}

}  // namespace windrow
