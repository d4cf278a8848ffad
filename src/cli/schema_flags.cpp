#include "cli/schema_flags.h"

#include <algorithm>
#include <fstream>

#include "base/text.h"
#include "cli/settings.h"
#include "io/format/encoding.h"
#include "io/kafka/address.h"
#include "storage/descriptor.h"

namespace windrow {

std::optional<SchemaText> schema_from(const Arguments& arguments, Option option) {
  const std::string given = arguments.text(option).value_or("");
  if (given.empty()) return std::nullopt;
  if (trim(given).starts_with('{') || trim(given).starts_with("syntax ")) return SchemaText{given};
  std::ifstream file(given);
  SchemaText schema{.folder = std::filesystem::absolute(given).lexically_normal().parent_path()};
  std::getline(file, schema.text, '\0');
  if (!file.is_open() || file.bad()) {
    throw UsageError(At{option}, "cannot read {}: {}; name the file of a schema", quote_path(given),
                     last_error());
  }
  if (schema.text.starts_with(kByteOrderMark)) schema.text.erase(0, kByteOrderMark.size());
  return schema;
}

SchemaFlags::SchemaFlags(const Arguments& arguments, SchemaRegistry::Options registry)
    : subject_(arguments.text(opt::kSchemaSubject)) {
  // An empty address lets a table of a script do without the run's registry.
  registry.url = arguments.text(opt::kSchemaRegistry)
                     .value_or(escape_variables(registry.properties.of_registry("url")));
  if (!registry.url.empty()) {
    check_registry_url(registry.url);
    registry.ca_file = arguments.text(opt::kSchemaRegistryCa).value_or("");
    reading_.registry = std::move(registry);
  }

  for (const Option option : {opt::kSchema, opt::kKeySchema}) {
    std::optional<SchemaText> schema = schema_from(arguments, option);
    if (!schema) continue;
    if (std::ranges::none_of(arguments.inputs, is_kafka_address)) {
      throw UsageError(
          "{} is for a kafka:// input, and there is none; leave it out, since an Avro "
          "file holds its own schema",
          option);
    }
    if (option == opt::kSchema) schema->message = arguments.text(opt::kSchemaMessage).value_or("");
    (option == opt::kSchema ? reading_.value_schema : reading_.key_schema) =
        parse_given_schema(*schema, option);
  }
  if (arguments.has(opt::kSchemaMessage) && !arguments.has(opt::kSchema) && !reading_.registry) {
    throw UsageError("{} names a message of a .proto file; give that with {}", opt::kSchemaMessage,
                     opt::kSchema);
  }

  writes_avro_ = is_kafka_address(output_path(arguments)) &&
                 equal_ignoring_case(arguments.text(opt::kFormat).value_or(""), "avro");
  if (writes_avro_ && !reading_.registry && !arguments.has(opt::kOutputSchema)) {
    throw UsageError(
        "Avro records cannot be read without their schema; give {} URL to register "
        "it, or {} FILE",
        opt::kSchemaRegistry, opt::kOutputSchema);
  }
  if (subject_ && (!writes_avro_ || !reading_.registry)) {
    throw UsageError("{} is for a kafka:// output with {} and {}; leave it out",
                     opt::kSchemaSubject, opt::kFormat.with("avro"), opt::kSchemaRegistry);
  }
}

std::shared_ptr<RecordFormat> SchemaFlags::input_format(
    const std::vector<std::string>& topics) const {
  if (!reading_.registry && !reading_.value_schema && !reading_.key_schema) return nullptr;
  WireFormatOptions options = reading_;
  options.topics = topics;
  return make_wire_format(std::move(options));
}

TopicSink::Header SchemaFlags::output_header(const std::string& topic) const {
  if (!writes_avro_) return nullptr;
  if (!reading_.registry) return [](const std::string& /*schema*/) { return std::string(); };
  return [registry = std::make_shared<SchemaRegistry>(*reading_.registry),
          subject = subject_.value_or(value_subject_of(topic))](const std::string& schema) {
    return header_for_schema(registry->add(subject, schema));
  };
}

}  // namespace windrow
