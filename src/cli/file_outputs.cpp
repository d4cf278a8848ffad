#include "cli/file_outputs.h"

#include "base/url.h"
#include "cli/console.h"
#include "cli/settings.h"
#include "exec/identity/identity.h"
#include "io/connector/durable_file.h"
#include "io/connector/partitioned_files.h"
#include "io/connector/rolled_files.h"
#include "io/connector/staged_objects.h"
#include "io/s3/s3_client.h"
#include "storage/descriptor.h"

namespace windrow {
namespace {

using FileTarget = OutputOpener::Target;

/// Without a checkpoint or an age to end them, the parts of live input would never appear.
constexpr Nanos kLivePartAge = kMinute;

StagedObjects& staged_objects_for(OutputOpener& opener, const FileTarget& target) {
  const RunContext& context = opener.context();
  Path staging;
  if (context.checkpoints != nullptr) {
    staging =
        context.checkpoints->upload_folder(fmt::format("{:016x}", digest_of_bytes(target.option)));
  } else {
    std::string name = temp_folder_from(context.arguments) / "windrow-uploads-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw RunError("cannot make a folder in {} for what goes to S3: {}; name another with {}",
                     quote_path(folder_of(name)), last_error(), opt::kTempDir);
    }
    staging = name;
  }
  return opener.keep(
      std::make_unique<StagedObjects>(*ObjectStore::current, real_file_system(), staging,
                                      context.checkpoints == nullptr ? Notify(tell) : Notify()));
}

std::unique_ptr<PartitionedFiles> open_partitioned(OutputOpener& opener, const FileTarget& target,
                                                   FileSystem& files) {
  constexpr uint64_t kSavedBytes = uint64_t{8} << 20;
  constexpr size_t kUploadsAtOnce = 8;
  const Arguments& arguments = opener.context().arguments;
  PartitionedFiles::Options options{
      .writing = target.writing,
      .compression = target.compression,
      .age = target.roll_every,
      .appends = target.appends,
      .has_checkpoints = opener.context().checkpoints != nullptr,
      .threads = thread_count(arguments),
      .renames_at_once = is_s3_address(target.path) ? kUploadsAtOnce : 1,
      .notify = tell,
      .is_cut_short = [&opener] { return opener.is_partial(); }};
  if (!options.age && target.writing.is_live && !options.has_checkpoints)
    options.age = kLivePartAge;
  OpenParts::Limits& limits = options.limits;
  limits.part_bytes = target.roll_size.value_or(limits.part_bytes);
  // Unless someone waits for the parts, a checkpoint need not end the small ones.
  if (options.has_checkpoints && (target.roll_every || !target.writing.is_live))
    limits.saved_bytes = kSavedBytes;
  if (const auto most = arguments.size(opt::kMaxMemory))
    limits.memory_bytes = std::min<uint64_t>(limits.memory_bytes, *most / 16);
  return std::make_unique<PartitionedFiles>(
      files, target.path, std::make_unique<MemoryBudget>(0, temp_folder_from(arguments)), options);
}

}  // namespace

void check_file_output(const Arguments& arguments) {
  const std::string path = output_path(arguments);
  const bool is_partitioned = arguments.has(opt::kPartitionBy);
  if (arguments.has(opt::kAppend) && !is_partitioned) {
    throw UsageError("{} adds to a partitioned folder; give {}, or leave it out", opt::kAppend,
                     opt::kPartitionBy);
  }
  if (const auto endpoint = arguments.text(opt::kS3Endpoint))
    check_s3_endpoint(*endpoint, opt::kS3Endpoint);
  if (is_s3_address(path)) return check_s3_address(path);
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  if (is_partitioned &&
      (path == "-" || !Url(path).scheme.empty() || (exists(status) && !is_directory(status)))) {
    throw UsageError("{} writes a folder; name one with {}", opt::kPartitionBy,
                     opt::kOutput.with("FOLDER"));
  }
}

std::unique_ptr<Sink> open_file_output(OutputOpener& opener, const FileTarget& target) {
  const bool has_checkpoints = opener.context().checkpoints != nullptr;
  const bool never_ends = opener.inputs().never_ends;
  const auto is_cut_short = [&opener] { return opener.is_partial(); };
  std::optional<Nanos> age = target.roll_every;
  StagedObjects* objects = nullptr;
  if (is_s3_address(target.path)) {
    check_s3_address(target.path);
    const bool has_key = target.path.find('/', kS3Prefix.size()) != std::string::npos;
    if (!target.is_partitioned && (!has_key || target.path.ends_with('/'))) {
      throw UsageError("{}: {} is a folder; name an object in it, or give {}", target.option,
                       quote_path(target.path), opt::kPartitionBy);
    }
    objects = &staged_objects_for(opener, target);
    // An object cannot grow, so endless results go to parts.
    if (never_ends && !target.roll_size && !age) age = kLivePartAge;
  }
  FileSystem& files = objects != nullptr ? *objects : real_file_system();

  const auto keep = [&](auto output, std::string_view shape) {
    const Compression compression = target.writing.codec.value_or(target.compression);
    opener.add_durable(fmt::format("{} as {} {}{}", target.option, name_of(target.writing.format),
                                   shape, compression == Compression::kNone ? "" : ", compressed"),
                       *output);
    return output;
  };
  if (target.is_partitioned) return keep(open_partitioned(opener, target, files), "partitions");
  const bool rolls = target.roll_size || age;
  if (!rolls && !has_checkpoints) {
    return opener.write_to(
        objects != nullptr
            ? objects->open_whole(target.path, target.writing.is_live, tell, is_cut_short)
            : opener.open_file(target.path, target.writing.is_live),
        target);
  }
  if (rolls || target.compression != Compression::kNone ||
      !can_be_continued(target.writing.format)) {
    const RolledFiles::Options options{
        target.writing, target.compression, target.roll_size,  age, has_checkpoints,
        tell,           is_cut_short,       objects != nullptr};
    return keep(std::make_unique<RolledFiles>(files, target.path, options), "parts");
  }
  const Path path = objects != nullptr ? Path(target.path) : final_target(target.path);
  return keep(std::make_unique<DurableFile>(files, path, target.writing, !never_ends, tell),
              "text");
}

}  // namespace windrow
