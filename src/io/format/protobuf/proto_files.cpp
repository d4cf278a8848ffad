#include "io/format/protobuf/proto_files.h"

#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "io/format/protobuf/assumed_files.h"

namespace windrow::protobuf {
namespace {

/// libprotobuf's parser recurses without a limit, into nested messages as into imports.
constexpr size_t kDeepest = 100;

/// Keeps the first fault that the parser or the pool finds.
class FirstFault final : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  void AddError(int line, int column, const std::string& message) override {
    if (text.empty()) text = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }
  void AddError(const std::string& /*file*/, const std::string& element,
                const pb::Message* /*descriptor*/, ErrorLocation /*location*/,
                const std::string& message) override {
    if (text.empty()) text = fmt::format("{}: {}", element, message);
  }

  [[noreturn]] void refuse(const std::string& import) {
    if (text.ends_with('.')) text.pop_back();
    throw RunError("{}{}", import.empty() ? "" : "in " + quote(import) + ", ", printable(text));
  }

  std::string text;
};

void check_nesting(const std::string& text, FirstFault& fault) {
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&stream, &fault);
  for (size_t depth = 0; fault.text.empty() && tokens.Next();) {
    if (tokens.current().text == "}" && depth > 0) --depth;
    if (tokens.current().text == "{" && ++depth > kDeepest)
      fault.AddError(tokens.current().line, tokens.current().column, "this is nested too deeply");
  }
}

/// An import that only defines options may be missing, but not one that defines a field's type.
void check_field_types(const pb::Descriptor& message) {
  for (int i = 0; i < message.field_count(); ++i) {
    const pb::Descriptor* type = message.field(i)->message_type();
    const pb::EnumDescriptor* symbols = message.field(i)->enum_type();
    if ((type == nullptr || !type->file()->is_placeholder()) &&
        (symbols == nullptr || !symbols->file()->is_placeholder()))
      continue;
    throw RunError("it uses the type {}, which neither it nor an import that was found defines",
                   quote(type != nullptr ? type->full_name() : symbols->full_name()));
  }
  for (int i = 0; i < message.nested_type_count(); ++i) check_field_types(*message.nested_type(i));
}

/// The message indexes of a registry's schema count only the messages that its text spells out. So
/// the entry types that the parser makes for `map` fields move behind those.
void put_map_entries_last(pb::DescriptorProto& message) {
  auto& nested = *message.mutable_nested_type();
  std::stable_partition(nested.pointer_begin(), nested.pointer_end(),
                        [](const pb::DescriptorProto* one) { return !one->options().map_entry(); });
  for (pb::DescriptorProto& one : nested) put_map_entries_last(one);
}

class FileBuilder {
 public:
  FileBuilder(const SchemaText& schema, pb::DescriptorPool& pool) : schema_(schema), pool_(pool) {}

  /// `name` is empty for the schema itself.
  const pb::FileDescriptor& build_text(const std::string& name, const std::string& text) {
    FirstFault fault;
    check_nesting(text, fault);
    pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
    pb::io::Tokenizer tokens(&stream, &fault);
    pb::compiler::Parser parser;
    parser.RecordErrorsTo(&fault);
    pb::FileDescriptorProto file;
    if (!fault.text.empty() || !parser.Parse(&tokens, &file)) fault.refuse(name);
    if (!schema_.folder) {
      for (pb::DescriptorProto& message : *file.mutable_message_type())
        put_map_entries_last(message);
    }
    return build(name, file);
  }

 private:
  const pb::FileDescriptor& build(const std::string& name, pb::FileDescriptorProto& file) {
    if (++depth_ > kDeepest) throw RunError("its imports are nested too deeply");
    for (const std::string& import : file.dependency()) add_import(import);
    --depth_;
    file.set_name(name.empty() ? "(schema)" : name);
    FirstFault fault;
    const pb::FileDescriptor* built = pool_.BuildFileCollectingErrors(file, &fault);
    if (built == nullptr) fault.refuse(name);
    for (int i = 0; i < built->message_type_count(); ++i)
      check_field_types(*built->message_type(i));
    return *built;
  }

  void add_import(const std::string& name) {
    if (name.empty() || !imported_.insert(name).second) return;
    if (const auto* own = pb::DescriptorPool::generated_pool()->FindFileByName(name)) {
      pb::FileDescriptorProto file;
      own->CopyTo(&file);
      build(name, file);
    } else if (const std::optional<std::string> text = text_of(name)) {
      build_text(name, *text);
    }
  }

  std::optional<std::string> text_of(const std::string& name) const {
    if (auto text = assumed_file(name)) return text;
    for (const SchemaText::Reference& reference : schema_.references) {
      if (reference.name == name) return reference.text;
    }
    // An import's path begins at the root of a tree of schemas, which may lie above this one.
    for (auto folder = schema_.folder; folder;) {
      std::error_code ignored;
      if (std::string text; is_regular_file(*folder / name, ignored) &&
                            std::getline(std::ifstream(*folder / name), text, '\0'))
        return text;
      folder = folder->has_relative_path() ? std::optional(folder->parent_path()) : std::nullopt;
    }
    return std::nullopt;
  }

  const SchemaText& schema_;
  pb::DescriptorPool& pool_;
  std::set<std::string> imported_;
  size_t depth_ = 0;
};

}  // namespace

const pb::FileDescriptor& build_file(const SchemaText& schema, pb::DescriptorPool& pool) {
  const pb::LogSilencer silencer;
  pool.AllowUnknownDependencies();
  return FileBuilder(schema, pool).build_text("", schema.text);
}

Special special_of(const pb::Descriptor& message) {
  // No schema can replace these files, so their messages have the fields that are expected.
  const std::string& file = message.file()->name();
  if (file == "google/protobuf/timestamp.proto") return Special::kTimestamp;
  if (file == "google/protobuf/duration.proto") return Special::kDuration;
  if (file == "google/protobuf/wrappers.proto") return Special::kWrapper;
  if (file == kDecimalFile) return Special::kDecimal;
  if (file != "google/protobuf/struct.proto" || message.containing_type() != nullptr)
    return Special::kNone;
  return message.name() == "Value" ? Special::kJsonValue : Special::kJsonNest;
}

}  // namespace windrow::protobuf
