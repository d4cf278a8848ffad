// This file declares the manifest fields of sources and sinks.

#include "front/numaflow/field_builders.h"

namespace windrow::fields {
namespace {

constexpr std::string_view kForeignSource =
    "windrow has no such source; replace it with --input VERTEX=FILE";
constexpr std::string_view kForeignSink =
    "windrow has no such sink; replace it with --output VERTEX=FILE";

Field secret(std::string_view name, std::string_view help) {
  return with_unread(
      mapping(name, help,
              {required(text("name", "The Secret")), required(text("key", "The key in it"))}),
      {"optional"});
}

Field login(std::string_view name) {
  return with_unread(mapping(name, "The login for this mechanism",
                             {required(secret("userSecret", "The user's name")),
                              secret("passwordSecret", "The password")}),
                     {"handshake"});
}

Field kafka(std::string_view help) {
  return mapping(
      "kafka", help,
      {required(list(text("brokers", "Each as HOST:PORT"))),
       required(text("topic", "The topic; a source may have several, with commas between")),
       scalar("config", kVerbatim, "Properties of librdkafka, as lines of 'name: value'"),
       mapping("tls", "Connect with TLS",
               {scalar("insecureSkipVerify", kSwitch, "Trust any certificate"),
                secret("caCertSecret", "The authority's certificate, as PEM"),
                secret("certSecret", "The client's certificate, as PEM"),
                secret("keySecret", "The client's key, as PEM")}),
       mapping(
           "sasl", "Log in with SASL",
           {required(choice("mechanism", "How to log in",
                            {"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "GSSAPI"})),
            login("plain"), login("scramsha256"), login("scramsha512"),
            mapping("oauth", "The login for OAUTHBEARER",
                    {required(secret("clientID", "The client's id")),
                     required(secret("clientSecret", "The client's secret")),
                     required(text("tokenEndpoint", "The address that gives tokens"))}),
            feature("gssapi",
                    "Kerberos needs the cluster's files; use a file source or sink with a "
                    "kafka:// path and kafkaConfig")})});
}

/// A field whose variables hold secrets, and are expanded only when a connection is opened.
Field verbatim(Option option) {
  Field field = option_field(option);
  field.type = kVerbatim;
  return field;
}

Field kafka_option() { return verbatim(opt::kKafkaOption); }

Field file_source() {
  return with_options(
      mapping("file", "Files, standard input or an address, as on the command line",
              {required(repeated(text("path", "A file, a glob, - or an address"))),
               scalar("lines", kSwitch, "Each line is a message's value, whatever it holds"),
               kafka_option(), verbatim(opt::kSchemaRegistry)}),
      "source.file");
}

Field generator() {
  return mapping("generator", "Makes up messages",
                 {count("rpu", "Messages in each duration; 5 by default", 1, INT64_MAX),
                  scalar("duration", kDuration, "1s by default; 0s is as fast as it can"),
                  count("msgSize", "8 by default; more adds padding", 0, INT32_MAX),
                  count("keyCount", "How many keys to go through", 0, INT32_MAX),
                  count("value", "The number in each message; its time by default"),
                  scalar("jitter", kDuration, "Event times lie up to this far back"),
                  text("valueBlob", "The whole value, in base64"),
                  text("valueText", "The whole value, as text"),
                  count("limit", "End after this many messages")});
}

Field http() {
  return with_unread(
      mapping("http", "Takes what is posted to /vertices/NAME",
              {mapping("auth", "What senders must show", {secret("token", "The bearer token")}),
               mapping("ports", "Where to listen",
                       {count("https", "8443 by default", 0, UINT16_MAX),
                        count("http", "None by default", 0, UINT16_MAX)})}),
      {"service"});
}

Field file_sink() {
  return with_options(
      mapping("file", "A file, standard output or an address, as on the command line",
              {required(option_field(opt::kOutput)),
               scalar("lines", kSwitch, "Write each message's value as a line, as it is"),
               text("firstLine", "With lines: a header"),
               scalar("makeFolder", kSwitch, "Make the path's folder if it is not there"),
               scalar("perKey", kSwitch, "With lines: {key} in the path is the first key"),
               verbatim(opt::kHttpHeader), kafka_option(), option_field(opt::kKafkaConfig),
               verbatim(opt::kSchemaRegistry), option_field(opt::kSchemaRegistryCa)}),
      "sink.file");
}

}  // namespace

Field source() {
  return mapping(
      "source", "Where messages come from",
      {kind(file_source()), kind(generator()), kind(http()),
       kind(with_unread(
           with(kafka("Reads topics"),
                {text("consumerGroup", "The group whose offsets are kept"),
                 option_as("start", opt::kKafkaStart), option_as("stop", opt::kKafkaStop)}),
           {"kafkaVersion"})),
       kind(feature("nats", kForeignSource)), kind(feature("jetstream", kForeignSource)),
       kind(feature("pulsar", kForeignSource)), kind(feature("sqs", kForeignSource)),
       kind(feature("serving", kForeignSource)), kind(feature("udsource", kForeignSource)),
       mapping("transformer", "Changes each message before the watermark is taken",
               {container(), filter(), builtin(), retry_strategy()})});
}

Field sink() {
  return mapping(
      "sink", "Where messages go",
      {kind(file_sink()), kind(mapping("log", "Prints each message", {})),
       kind(mapping("blackhole", "Drops each message", {})),
       kind(with(kafka("Writes to a topic"),
                 {scalar("setKey", kSwitch, "Give each record its message's keys"),
                  scalar("setHeaders", kSwitch, "Give each record headers; true by default")})),
       kind(mapping("udsink", "A user's program", {required(container())})),
       kind(feature("pulsar", kForeignSink)), kind(feature("sqs", kForeignSink)),
       kind(feature("serve", kForeignSink)),
       feature("fallback", "a sink that fails ends the run, and no other takes over; leave it out"),
       feature("onSuccess", "no sink can follow another; give it a vertex and an edge of its own"),
       retry_strategy()});
}

}  // namespace windrow::fields
