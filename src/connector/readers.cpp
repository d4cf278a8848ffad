#include "connector/readers.h"

#include <mutex>
#include <set>

#include "format/grace.h"

namespace windrow {
namespace {

/// With more inputs than this, each holds no descriptor and little memory between its turns.
constexpr size_t kManyInputs = 32;
constexpr size_t kSmallChunkBytes = size_t{64} << 10;

/// How far a pipe is looked into; its rows wait in memory meanwhile.
constexpr size_t kMostHeldRows = 5'000'000;

/// A file is opened several times, and many files may call for the same remark.
auto without_repeats(Notify notify) {
  struct Said {
    std::mutex mutex;
    std::set<std::string> messages;
  };
  return [notify = std::move(notify), said = std::make_shared<Said>()](const std::string& place,
                                                                       const std::string& message) {
    const std::lock_guard lock(said->mutex);
    if (said->messages.insert(message).second) notify(place + message);
  };
}

}  // namespace

Readers::Readers(std::vector<InputFile> files, ReadOptions options)
    : files_(std::move(files)), options_(std::move(options)), pipes_(files_.size()) {
  notify_once_ = without_repeats(options_.notify);
  options_.notify = [once = notify_once_](const std::string& message) { once("", message); };
  if (files_.size() > kManyInputs) {
    options_.chunk_bytes = std::min(options_.chunk_bytes, kSmallChunkBytes);
  }
}

std::shared_ptr<Readers::Opened> Readers::open(size_t index, bool is_for_run) {
  const InputFile& file = files_[index];
  ReadOptions options = options_;
  options.notify = [once = notify_once_, place = file.name() + ": "](const std::string& message) {
    once(place, message);
  };
  if (!is_for_run) options.chunk_bytes = std::min(options.chunk_bytes, kSmallChunkBytes);
  try {
    auto bytes =
        open_input_file(file, files_.size() <= kManyInputs, is_for_run ? &bytes_read_ : nullptr);
    return std::make_shared<Opened>(Opened{open_reader(std::move(bytes), file.name(), options)});
  } catch (const RunError& error) {
    throw RunError("{}: {}", file.name(), error.what());
  }
}

std::shared_ptr<Readers::Opened> Readers::open_to_look(size_t index) {
  if (files_[index].is_regular) return open(index, false);
  if (!pipes_[index]) pipes_[index] = open(index, true);
  return pipes_[index];
}

std::shared_ptr<Readers::Opened> Readers::take(size_t index) {
  return pipes_[index] ? std::move(pipes_[index]) : open(index, true);
}

bool Readers::look_ahead(const std::vector<FieldPath>& paths, const Look& look) {
  Interest interest = Interest::kWorthAWait;
  for (size_t index = 0; index < files_.size(); ++index) {
    const std::shared_ptr<Opened> opened = open_to_look(index);
    opened->reader->select(paths);
    try {
      if (!look_through(index, *opened, look, interest)) return false;
    } catch (const RunError&) {
      return false;  // the run will meet it again, and knows the line
    }
  }
  return true;
}

bool Readers::look_through(size_t index, Opened& opened, const Look& look, Interest& interest) {
  size_t rows = 0;
  const auto show = [&](Chunk& chunk) {
    RowFaults ignored;
    const Table table = chunk.decode(ignored);
    rows += table.rows;
    interest = look(chunk, table);
  };
  for (const auto& chunk : opened.held) show(*chunk);

  const bool is_pipe = !files_[index].is_regular;
  const Grace grace(options_.sample_wait);
  while (!opened.reader->has_ended()) {
    if (interest == Interest::kEnough || (is_pipe && rows > kMostHeldRows)) return false;
    std::unique_ptr<Chunk> chunk =
        opened.reader->read(interest == Interest::kWorthAWait ? Patience{1000} : grace.left());
    if (!chunk) {
      if (interest == Interest::kWhileItFlows && !opened.reader->has_ended()) return false;
      continue;
    }
    show(is_pipe ? *opened.held.emplace_back(std::move(chunk)) : *chunk);
  }
  return true;
}

}  // namespace windrow
