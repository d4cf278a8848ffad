#include "io/connector/durable_file.h"

#include <utility>

#include "base/saved.h"
#include "storage/descriptor.h"

namespace windrow {

DurableFile::DurableFile(FileSystem& files, Path path, WriteOptions options, bool job_ends,
                         Notify notify)
    : files_(files),
      path_(std::move(path)),
      options_(std::move(options)),
      notify_(std::move(notify)),
      state_{.is_in_place = !job_ends} {}

Path DurableFile::working_path() const {
  return state_.is_in_place ? path_ : Path(path_.string() + ".unfinished");
}

bool DurableFile::has_been_renamed() const {
  return state_.is_whole && !files_.size(working_path());
}

bool DurableFile::has_fixed_columns() const {
  return state_.mark.size > 0 &&
         (options_.format == Format::kCsv || options_.format == Format::kTsv);
}

void DurableFile::change_columns(bool has_same_names) {
  columns_change_ = !has_same_names && has_fixed_columns() && !state_.is_whole;
  if (!columns_change_ || is_aside_ || !files_.size(aside_)) return;
  throw RunError(
      "the columns have changed, so the results so far must move to {}; move that file away",
      quote_path(aside_));
}

void DurableFile::set_aside() {
  MarkedFile(files_, working_path(), state_.mark.size).sync();
  files_.rename(working_path(), aside_);
  files_.sync_folder(folder_of(path_));
  state_.mark = {};
  notify_(
      fmt::format("the columns have changed, so {} begins anew, and the results so far are in {}",
                  quote_path(path_), quote_path(aside_)));
}

void DurableFile::check(CheckpointId id, SavedBytes saved) {
  if (!saved.empty()) {
    state_ = Loader(saved).next<State>();
    aside_ = Path(path_).replace_filename(
        fmt::format("{}-until-{}{}", path_.stem().string(), id.number, path_.extension().string()));
    const FileMark& mark = state_.mark;
    is_aside_ = !state_.is_whole && has_fixed_columns() && files_.size(aside_) == mark.size &&
                FileMark::of(files_, aside_, mark.size) == mark;
    if (!is_aside_) mark.check(files_, has_been_renamed() ? path_ : working_path());
  }
  // An empty mark matches any file, so only the name can identify it.
  const bool is_known =
      std::exchange(state_.name, path_.filename()) == path_.filename() || state_.mark.size > 0;
  if (!is_known && state_.is_in_place && files_.size(path_) > 0) {
    throw RunError(
        "{} has rows that this checkpoint folder knows nothing of; name the folder of the run that "
        "wrote them, or move the file away",
        quote_path(path_));
  }
}

void DurableFile::resume(CheckpointId id, SavedBytes /*saved*/) {
  if (state_.is_whole) return publish(id);
  if (is_aside_) files_.rename(aside_, working_path());
  if (columns_change_) set_aside();
  // The file being replaced may be private, so the new one stays private until it is renamed and
  // takes over that file's permissions.
  const bool replaces = !state_.is_in_place && files_.size(path_).has_value();
  file_.emplace(files_, working_path(), state_.mark.size, replaces);
}

void DurableFile::begin(const Schema& schema) {
  options_.continues = file_->size() > 0;
  writer_ = open_writer(file_->bytes(), options_);
  writer_->begin(schema);
}

void DurableFile::commit() {
  writer_->commit();
  state_.is_whole = true;
}

std::string DurableFile::prepare() {
  state_.mark = file_->sync();
  return saved(state_);
}

void DurableFile::publish(CheckpointId /*id*/) {
  if (!state_.is_whole || state_.is_in_place) return;
  if (!has_been_renamed()) files_.rename(working_path(), path_);
  files_.sync_folder(folder_of(path_));
}

}  // namespace windrow
