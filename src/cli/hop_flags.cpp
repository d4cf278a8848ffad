#include "cli/hop_flags.h"

#include "base/text.h"
#include "cli/console.h"
#include "cli/pipeline_flags.h"
#include "hop/translate.h"
#include "kafka/properties.h"
#include "numaflow/variables.h"

namespace windrow {
namespace {

hop::Request hop_request_of(Arguments& arguments, const std::string& path,
                            const std::string& text) {
  hop::Request request{path, text};
  for (const std::string& parameter : arguments.all("--param")) {
    const size_t equals = parameter.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError("--param takes NAME=VALUE, as in --param PROJECT_HOME=.");
    }
    const std::string name = parameter.substr(0, equals);
    if (!request.parameters.emplace(name, parameter.substr(equals + 1)).second) {
      throw UsageError("--param names {} twice; keep one", quote(name));
    }
  }
  arguments.options.erase("--param");
  return request;
}

}  // namespace

bool is_hop_file(const Arguments& arguments, const std::string& path, std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (path.ends_with(".hpl") || trim(text).starts_with('<')) return true;
  if (arguments.has("--param")) {
    throw UsageError("--param is for Hop's files; YAML takes its variables from the environment");
  }
  return false;
}

std::string manifest_of_hop(Arguments& arguments, const std::string& path,
                            const std::string& text) {
  hop::Request request = hop_request_of(arguments, path, text);
  request.inputs = arguments.all("--input");
  request.outputs = arguments.all("--output");
  request.kafka_property = [&](const std::string& name, const std::string& value) {
    // The manifest's reader knows what to make of these two.
    if (name != "auto.offset.reset" && name != "enable.auto.commit") {
      KafkaProperties().set(name, value, "its Kafka options");
    }
    if (!arguments.has("--print-pipeline") || !is_secret_property(name))
      return escape_variables(value);
    const SecretStandIn stand_in = stand_in_for_secret(name);
    tell(stand_in.note);
    return stand_in.variable;
  };
  const hop::Translation translation = hop::translate(request);
  arguments.options["--input"] = translation.inputs;
  arguments.options["--output"] = translation.outputs;
  return translation.yaml;
}

Settings window_of_hop(Arguments& arguments, const std::string& path, const std::string& text,
                       const std::optional<std::string>& name) {
  return hop::window_flags(hop_request_of(arguments, path, text), name);
}

}  // namespace windrow
