#pragma once

#include "io/format/reader.h"
#include "io/format/record_schema.h"
#include "io/format/writer.h"

// Avro and Protobuf are separate libraries that are loaded on first use, so that other runs do not
// wait for their codecs and parsers to load. `parse_schema` throws a RunError for a bad schema.

namespace windrow {

/// The entry points of format/avro/.
struct AvroModule {
  std::unique_ptr<Reader> (*open_reader)(std::unique_ptr<ByteSource> bytes, const std::string& name,
                                         const ReadOptions& options);
  std::unique_ptr<Sink> (*open_writer)(std::unique_ptr<ByteSink> bytes,
                                       const WriteOptions& options);
  /// Records get the defaults and the renamed fields of the first of `readers` that describes them.
  std::unique_ptr<RecordSchema> (*parse_schema)(const SchemaText& schema,
                                                std::span<const SchemaText> readers);
  std::unique_ptr<RecordEncoder> (*make_encoder)(const Schema& columns,
                                                 const WriteOptions& options);
};

/// The entry point of format/protobuf/.
struct ProtobufModule {
  std::unique_ptr<RecordSchema> (*parse_schema)(const SchemaText& schema);
};

// These throw a RunError if the module cannot be loaded.
const AvroModule& avro_module();
const ProtobufModule& protobuf_module();

}  // namespace windrow
