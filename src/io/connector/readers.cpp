#include "io/connector/readers.h"

#include <mutex>
#include <set>
#include <thread>

#include "base/utf8.h"
#include "io/connector/followed_input.h"

namespace windrow {
namespace {

/// With more inputs than this, each holds no descriptor and little memory between reads.
constexpr size_t kManyInputs = 32;
constexpr size_t kSmallChunkBytes = size_t{64} << 10;

constexpr ReadTimeout kFirstRowPause{5};

/// Drops repeated notes, since a file is opened several times and many files may cause the same
/// one.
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

/// Thrown when the first chunk of a text cannot be decoded. Without its rows, a job would be
/// refused for another reason before the run could hit this error.
class UndecodableStart : public RunError {
  using RunError::RunError;
};

/// Runs `task` and adds the input's name to its errors, which before the run nothing else does.
template <class Task>
auto naming(const Input& input, Task task) {
  try {
    return task();
  } catch (const Restart&) {
    throw;
  } catch (const RunError& error) {
    throw RunError(At{input.name()}, "{}", error.message());
  }
}

}  // namespace

Readers::Placed Readers::Opened::read(ReadTimeout timeout) const {
  Placed placed{reader->read(timeout)};
  if (placed.chunk) placed.end = input->position(*reader);
  return placed;
}

Readers::Readers(InputList inputs, ReadOptions options)
    : inputs_(std::move(inputs)), options_(std::move(options)), live_(inputs_.size()) {
  notify_once_ = without_repeats(options_.notify);
  options_.notify = [once = notify_once_](const std::string& message) { once("", message); };
  for (const auto& one : inputs_) {
    if (InputFinder* finder = one->finder()) finders_.push_back(finder);
  }
  if (inputs_.size() > 1 || !finders_.empty()) options_.optional_columns = optional_columns_;
}

size_t Readers::count() const {
  const std::lock_guard lock(mutex_);
  return inputs_.size();
}

std::shared_ptr<Input> Readers::input(size_t index) const {
  const std::lock_guard lock(mutex_);
  return inputs_[index];
}

size_t Readers::add(std::shared_ptr<Input> input) {
  const std::lock_guard lock(mutex_);
  if (vacant_.empty()) {
    vacant_.push_back(inputs_.size());
    inputs_.emplace_back();
    live_.emplace_back();
  }
  const size_t index = vacant_.back();
  vacant_.pop_back();
  inputs_[index] = std::move(input);
  return index;
}

void Readers::take_in_found() {
  for (InputFinder* finder : finders_) {
    for (InputFinder::Found& found : finder->take_found())
      unclaimed_.push_back({add(std::move(found.input)), std::move(found.position)});
  }
}

std::vector<InputSet::NewInput> Readers::add_found() {
  take_in_found();
  return std::exchange(unclaimed_, {});
}

bool Readers::add_saved(const std::string& identity, uint32_t format) {
  return std::ranges::any_of(finders_, [&](InputFinder* finder) {
    const std::shared_ptr<Input> found = finder->find_saved(identity, format);
    if (found) add(found);
    return found != nullptr;
  });
}

bool Readers::remove(size_t index) {
  if (!input(index)->can_be_forgotten()) return false;
  const std::lock_guard lock(mutex_);
  live_[index].reset();
  inputs_[index].reset();
  vacant_.push_back(index);
  return true;
}

void Readers::pause() {
  std::this_thread::sleep_for(std::max(kFirstRowPause, poll_interval_among(inputs_.size())));
  for (InputFinder* finder : finders_) finder->search();
  take_in_found();
}

Input::Opening Readers::opening(size_t index, bool is_for_run) {
  const bool is_one_of_many = count() > kManyInputs;
  Input::Opening opening{options_, !is_one_of_many, is_for_run ? &bytes_read_ : nullptr};
  opening.options.notify = [once = notify_once_, place = input(index)->name() + ": "](
                               const std::string& message) { once(place, message); };
  if (!is_for_run || is_one_of_many)
    opening.options.chunk_bytes = std::min(options_.chunk_bytes, kSmallChunkBytes);
  constexpr size_t kMostGrowth = 4;
  if (is_for_run) opening.chunk_growth = std::max<size_t>(kMostGrowth / count(), 1);
  return opening;
}

bool Readers::can_open(size_t index, ReadTimeout timeout) {
  if (const std::lock_guard lock(mutex_); live_[index]) return true;
  const std::shared_ptr<Input> one = input(index);
  return naming(*one, [&] { return one->can_open(opening(index, true), timeout); });
}

std::shared_ptr<Readers::Opened> Readers::open(size_t index, bool is_for_run) {
  const std::shared_ptr<Input> one = input(index);
  return std::make_shared<Opened>(
      Opened{one, naming(*one, [&] { return one->open(opening(index, is_for_run)); })});
}

std::shared_ptr<Readers::Opened> Readers::open_to_look(size_t index) {
  if (inputs_[index]->flow() == Flow::kFile) return open(index, false);
  if (!live_[index]) live_[index] = open(index, true);
  return live_[index];
}

std::shared_ptr<Readers::Opened> Readers::take(size_t index) {
  if (const std::lock_guard lock(mutex_); live_[index]) return std::move(live_[index]);
  return open(index, true);
}

std::shared_ptr<Readers::Opened> Readers::first_with_fields() {
  while (true) {
    const bool is_last_look = options_.is_stopping();
    bool may_yet_come = false;
    for (size_t index = 0; index < inputs_.size(); ++index) {
      if (!can_open(index, kFirstRowPause)) {
        may_yet_come = true;
        if (options_.passes_over_silence) continue;
        break;
      }
      std::shared_ptr<Opened> opened = open_to_look(index);
      Reader& reader = *opened->reader;
      if (is_last_look) reader.drain();
      if (!naming(*opened->input, [&] { return reader.fields().empty(); })) return opened;
      may_yet_come |= reader.may_yet_have_fields();
    }
    if (!may_yet_come) return nullptr;
    if (is_last_look) throw StoppedBeforeRows("stopped before the first row");
    pause();
  }
}

std::vector<FieldPath> Readers::fields_of_all(Reader& first) {
  std::vector<FieldPath> fields = first.fields();
  if (first.has_open_fields()) return fields;
  NameIndex names(to_strings(fields));
  // Finding a file's layout takes far longer than seeing that it begins with a known header. Its
  // folder may give it columns too.
  std::set<std::pair<std::string, std::string>> known_starts;
  for (size_t index = 0; index < inputs_.size() && inputs_.size() > 1; ++index) {
    // Sampling a followed log keeps its first rows in memory, so only the last kManyInputs are
    // asked.
    const bool is_asked_log = !finders_.empty() && index + kManyInputs >= inputs_.size() &&
                              inputs_[index]->flow() == Flow::kStream;
    if (inputs_[index]->flow() != Flow::kFile && !is_asked_log) continue;
    try {
      const std::string name = inputs_[index]->name();
      std::pair start(name.substr(0, name.rfind('/') + 1), inputs_[index]->stored_first_line());
      if (known_starts.contains(start)) continue;
      const std::shared_ptr<Opened> opened = open_to_look(index);
      // A compressed file does not begin with UTF-8.
      const bool is_text =
          !start.second.empty() && is_valid_utf8(start.second) && options_.encoding.empty();
      if (is_text && opened->reader->first_line() == 2) known_starts.insert(std::move(start));
      for (const FieldPath& path : opened->reader->fields()) {
        if (names.find(to_string(path))) continue;
        names.add(to_string(path));
        fields.push_back(path);
      }
    } catch (const RunError&) {
      if (is_asked_log) throw;  // For a file, the run will hit the error again.
    }
  }
  return fields;
}

bool Readers::look_ahead(const std::vector<FieldPath>& paths, const Look& look) {
  Interest interest = Interest::kWorthAWait;
  bool saw_all = true;
  for (size_t index = 0; index < inputs_.size(); ++index) {
    if (options_.passes_over_silence && !can_open(index, ReadTimeout{0})) {
      saw_all = false;
      continue;
    }
    const std::shared_ptr<Opened> opened = open_to_look(index);
    opened->reader->select(paths);
    const bool is_stream = inputs_[index]->flow() == Flow::kStream;
    try {
      if (look_through(*opened, look, interest)) continue;
    } catch (const UndecodableStart&) {
      throw;
    } catch (const RunError&) {
      if (is_stream) throw;
      return false;  // The run will hit the same error, and can report its line.
    }
    saw_all = false;
    if (!is_stream || interest == Interest::kEnough) break;
  }
  return saw_all;
}

bool Readers::look_through(Opened& opened, const Look& look, Interest& interest) {
  size_t rows = 0;
  const auto show = [&](Chunk& chunk) {
    RowFaults faults;
    Table table;
    try {
      table = chunk.decode(faults);
    } catch (const RunError& error) {
      if (rows > 0 || opened.reader->line_noun() != "line") throw;
      throw UndecodableStart(At{opened.input->name()}, "{}", error.message());
    }
    rows += table.rows;
    interest = look(chunk, table, faults);
  };
  for (const Placed& placed : opened.held) show(*placed.chunk);

  const Flow flow = opened.input->flow();
  const bool holds = flow != Flow::kFile;
  while (!opened.reader->has_ended()) {
    if (interest == Interest::kEnough || (holds && rows > kMostHeldRows)) return false;
    const bool waits =
        interest == Interest::kWorthAWait && flow != Flow::kStream && !options_.is_stopping();
    Placed placed = opened.read(ReadTimeout{waits ? 100 : 0});
    if (!placed.chunk) {
      if (!waits && !opened.reader->has_ended()) return false;
      continue;
    }
    show(holds ? *opened.held.emplace_back(std::move(placed)).chunk : *placed.chunk);
  }
  return true;
}

}  // namespace windrow
