#include "io/connector/part_format.h"

#include "base/option_ids.h"
#include "base/saved.h"
#include "base/text.h"
#include "table/open_type.h"

namespace windrow {
namespace {

class DiscardedBytes final : public ByteSink {
 public:
  void write(std::string_view /*bytes*/) override {}
  void commit() override {}
};

}  // namespace

PartFormat::PartFormat(WriteOptions writing, Compression compression, std::vector<Type>& settled,
                       Notify notify)
    : writing_(std::move(writing)), compression_(compression), settled_(settled) {
  writing_.is_live = false;
  writing_.on_settled = [this, notify = std::move(notify)](const Schema& schema) {
    for (size_t i = 0; i < schema.size(); ++i) {
      if (!is_open_type(schema_.types[i]) || !schema.types[i].is(TypeId::kMixed)) continue;
      notify(Phrase(
          "column {} is empty in the first result, so all parts hold it as text; for another type, "
          "give {}",
          quote(schema.names[i]), opt::kTypes));
    }
    settled_ = schema.types;
    use_schema(schema);
  };
}

void PartFormat::begin(const Schema& schema) {
  Loader::require(settled_.empty() || settled_.size() == schema.size());
  use_schema(settled_.empty() ? schema : Schema{schema.names, settled_});
}

void PartFormat::use_schema(const Schema& schema) {
  schema_ = schema;
  judge_ = open_writer(std::make_unique<DiscardedBytes>(), writing_);
  judge_->begin(schema);
}

std::unique_ptr<Sink> PartFormat::open(std::unique_ptr<ByteSink> bytes, const Schema& schema,
                                       bool continues) const {
  WriteOptions writing = writing_;
  writing.continues = continues;
  std::unique_ptr<Sink> writer = open_writer(compressed(std::move(bytes), compression_), writing);
  writer->begin(schema);
  return writer;
}

void PartFormat::settle(const Table& first_row) const {
  if (std::ranges::any_of(schema_.types, is_open_type))
    open(std::make_unique<DiscardedBytes>(), schema_)->write_now(first_row);
}

}  // namespace windrow
