#pragma once

#include <optional>
#include <string>

#include "numaflow/manifest_words.h"
#include "numaflow/pipeline_spec.h"
#include "options/arguments.h"

namespace windrow {

/// The pipeline in the file that `check` or `run` names, with all checked that can be without its
/// inputs. Throws a UsageError that lists the faults.
/// For a Hop pipeline, `arguments` are changed to speak of its vertices.
PipelineSpec pipeline_from(Arguments& arguments);
/// The same as YAML that has yet to be checked. `title` is what messages are to call it.
std::string manifest_from(Arguments& arguments, std::string& title);

/// What a printed manifest has for a secret Kafka property, and what the user must be told of that.
struct SecretStandIn {
  std::string variable;
  std::string note;
};
SecretStandIn stand_in_for_secret(const std::string& property);

/// The text of a manifest's file, or of standard input for `-`. Throws a UsageError.
std::string read_manifest_file(const std::string& path);

/// The pipeline's own, and those of its vertices.
std::vector<Obstacle> all_obstacles(const PipelineSpec& pipeline);

/// The command that does the same, if the pipeline is straight: it says no more than flags can.
std::optional<Arguments> as_flags(const PipelineSpec& pipeline);

/// `aggregate` or `assign` with these flags, for the readers of flags. The first of two wins.
Arguments arguments_with(std::initializer_list<Settings> parts, bool gives_rows = false);

/// The flags that set up a Kafka client, which a source and a sink each have for themselves.
constexpr const char* kKafkaClientFlags[] = {"--kafka-option", "--kafka-config"};

}  // namespace windrow
