#pragma once

#include "front/options/arguments.h"
#include "io/kafka/topic_sink.h"
#include "io/kafka/wire_format.h"

namespace windrow {

/// The text of a schema, which an option holds either itself or as the path of a file. Throws a
/// UsageError if the file cannot be read.
std::optional<SchemaText> schema_from(const Arguments& arguments, Option option);

/// The options that say which schemas a job's Kafka records have.
class SchemaFlags {
 public:
  /// Connects to nothing. Throws a UsageError for a bad schema, or options that do not go together.
  /// `registry` has all but the address.
  SchemaFlags(const Arguments& arguments, SchemaRegistry::Options registry);

  /// Null if the records can only be JSON.
  std::shared_ptr<RecordFormat> input_format(const std::vector<std::string>& topics) const;

  /// Gives the header of the Avro records for `topic`, for which it registers their schema. It is
  /// empty without a registry. Returns null if the results are not Avro.
  TopicSink::Header output_header(const std::string& topic) const;

 private:
  WireFormatOptions reading_;
  bool writes_avro_ = false;
  std::optional<std::string> subject_;
};

}  // namespace windrow
