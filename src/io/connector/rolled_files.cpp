#include "io/connector/rolled_files.h"

#include <charconv>
#include <random>

#include "base/saved.h"
#include "storage/descriptor.h"
#include "table/table_copy.h"

namespace windrow {
namespace {

uint64_t cell_bytes_of(const Table& table) {
  uint64_t bytes = 0;
  for (const Column& column : table.columns) {
    for (const Value& cell : column)
      bytes += cell.kind() == Kind::kText ? cell.as_text().size() + 1 : 8;
  }
  return bytes;
}

}  // namespace

void RolledFiles::State::fields(const State& self, Saver& saver) {
  saver(self.first_hidden, self.next, self.open_part);
  if (!self.types.empty()) saver(self.types);
}

void RolledFiles::State::fields(State& self, Loader& loader) {
  loader(self.first_hidden, self.next, self.open_part);
  if (!loader.is_at_end()) loader(self.types);
}

RolledFiles::RolledFiles(FileSystem& files, const Path& path, Options options)
    : files_(files),
      folder_(folder_of(path)),
      options_(std::move(options)),
      format_(options_.writing, options_.compression, state_.types, options_.notify) {
  const std::string name = path.filename();
  const bool has_two_endings = compression_of_path(name) != Compression::kNone;
  stem_ = has_two_endings ? path.stem().stem() : path.stem();
  ending_ = name.substr(stem_.size());
  if (options_.tags_names) {
    std::random_device dice;
    set_tag(uint64_t{dice()} << 32 | dice());
  }
}

void RolledFiles::set_tag(uint64_t job) { tag_ = fmt::format("-{:012x}", job >> 16); }

Path RolledFiles::part(uint64_t number) const {
  return folder_ / fmt::format("{}-{:06}{}{}", stem_, number, tag_, ending_);
}

Path RolledFiles::hidden_part(uint64_t number) const {
  return folder_ / fmt::format(".{}.unfinished", part(number).filename().string());
}

std::pair<uint64_t, std::string> RolledFiles::last_part(bool has_any_tag) const {
  std::pair<uint64_t, std::string> last;
  for (const std::string& name : files_.list(folder_)) {
    uint64_t number = 0;
    const size_t digits = name.starts_with('.') ? stem_.size() + 2 : stem_.size() + 1;
    if (name.size() <= digits) continue;
    const char* tag = std::from_chars(&name[digits], name.data() + name.size(), number).ptr;
    std::string own = name;
    if (has_any_tag) own.replace(tag - name.data(), tag_.size(), tag_);
    // With checkpoints a hidden part is rewritten. Without them it is the only copy of its rows.
    const bool counts = folder_ / own == part(number) ||
                        folder_ / own == part(number).concat(".partial") ||
                        (!options_.has_checkpoints && folder_ / own == hidden_part(number));
    if (counts && number > last.first) last = {number, name};
  }
  return last;
}

bool RolledFiles::can_be_cut_back() const {
  return options_.compression == Compression::kNone && can_be_continued(options_.writing.format);
}

void RolledFiles::change_columns(bool has_same_names) {
  state_.types.clear();
  columns_change_ = !has_same_names;
}

void RolledFiles::begin(const Schema& schema) {
  format_.begin(schema);
  if (state_.open_part.size > 0) begin_part(state_.open_part.size);
  if (std::exchange(columns_change_, false)) {
    end_part();
    if (state_.next > 1) {
      options_.notify(
          fmt::format("the columns have changed, so the parts from {} on differ from those before",
                      quote_path(part(state_.next))));
    }
  }
  if (options_.has_checkpoints) return;
  files_.sync_folder(folder_);  // This reports a wrong path at once.
  state_.first_hidden = state_.next = last_part(true).first + 1;
  if (state_.next > 1) {
    options_.notify(fmt::format("parts of an earlier run are there, so this one begins with {}",
                                quote_path(part(state_.next))));
  }
}

RowFaults RolledFiles::find_unwritable(const Table& table) const {
  return format_.find_unwritable(table);
}

/// The part that rows belong to is known only when they are written, so encoding waits until then.
Sink::Write RolledFiles::encode(const Table& table) {
  return [this, own = std::make_shared<Table>(copy_of(table))] { write(*own); };
}

void RolledFiles::write(const Table& table) {
  const auto size = [&] { return can_be_cut_back() ? file_->size() : cell_bytes_; };
  for (size_t begin = 0; begin < table.rows;) {
    if (!file_) begin_part(0);
    size_t count = table.rows - begin;
    if (options_.size) {
      // Write half of what should fit, since later rows may be longer.
      const uint64_t room = *options_.size - std::min(*options_.size, size());
      const uint64_t fitting = rows_ == 0 ? 0 : room / (size() / rows_ + 1) / 2;
      count = std::clamp<uint64_t>(fitting, 1, count);
    }
    const Table rows = rows_of(table, begin, begin + count);
    writer_->write_now(rows);
    begin += count;
    rows_ += count;
    cell_bytes_ += cell_bytes_of(rows);
    if (options_.size && size() >= *options_.size) end_part();
  }
}

void RolledFiles::begin_part(uint64_t keep) {
  file_.emplace(files_, hidden_part(state_.next), keep);
  writer_ = format_.open(file_->bytes(), format_.schema(), keep > 0);
  begun_at_ = now();
  rows_ = cell_bytes_ = 0;
}

void RolledFiles::end_part() {
  if (!file_) return;
  writer_->commit();
  writer_.reset();
  file_->sync();
  file_.reset();
  state_.open_part = {};
  ++state_.next;
  if (!options_.has_checkpoints) publish({});
}

void RolledFiles::tick() {
  if (options_.age && now() - begun_at_ >= std::chrono::nanoseconds(*options_.age)) end_part();
}

void RolledFiles::commit() {
  if (!file_ && state_.next == 1) begin_part(0);  // Even an empty result has columns.
  end_part();
}

void RolledFiles::check(CheckpointId id, SavedBytes saved) {
  if (options_.tags_names) set_tag(id.lineage);
  if (!saved.empty()) state_ = Loader(saved).next<State>();
  if (const auto [last, name] = last_part(saved.empty()); last >= state_.next) {
    throw RunError(
        "{} is there, but the checkpoint knows nothing of it, and its rows could come twice; name "
        "the checkpoint folder of the run that wrote it, or move the parts from {} on away",
        quote_path(folder_ / name),
        quote_path(folder_ /
                   fmt::format("{}-{:06}{}", stem_, state_.next, tag_.empty() ? ending_ : "-*")));
  }
  state_.open_part.check(files_, hidden_part(state_.next));
}

void RolledFiles::resume(CheckpointId id, SavedBytes /*saved*/) {
  publish(id);
  const uint64_t first_stale = state_.next + (state_.open_part.size > 0 ? 1 : 0);
  uint64_t end = first_stale;
  while (files_.size(hidden_part(end))) ++end;
  while (end > first_stale) files_.remove(hidden_part(--end));
  files_.sync_folder(folder_);
}

std::string RolledFiles::prepare() {
  if (!can_be_cut_back()) end_part();
  if (file_) state_.open_part = file_->sync();
  return saved(state_);
}

void RolledFiles::publish(CheckpointId /*id*/) {
  if (state_.first_hidden == state_.next) return;
  for (; state_.first_hidden < state_.next; ++state_.first_hidden) {
    const Path hidden = hidden_part(state_.first_hidden);
    Path shown = part(state_.first_hidden);
    if (options_.is_cut_short()) shown += ".partial";
    if (files_.size(hidden)) files_.rename(hidden, shown);
  }
  files_.sync_folder(folder_);
}

}  // namespace windrow
