#include "storage/run_store.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace windrow {
namespace {

std::set<uint64_t> file_ids_of(std::span<const StoredTable> tables) {
  std::set<uint64_t> ids;
  for (const StoredTable& table : tables) {
    for (const RunFile& file : table.files) ids.insert(file.id);
  }
  return ids;
}

}  // namespace

uint64_t StoredTable::size() const {
  uint64_t bytes = 0;
  for (const RunFile& file : files) bytes += file.size();
  return bytes;
}

bool StoredTable::is_whole(FileSystem& disk, const Path& folder) const {
  return std::ranges::all_of(files,
                             [&](const RunFile& file) { return file.is_whole(disk, folder); });
}

class RunStore::OpenTable final : public Table {
 public:
  OpenTable(RunStore& store, StoredTable table) : store_(store), table_(std::move(table)) {}

  ~OpenTable() override {
    release(table_.files);
    if (!merge_.valid()) return;
    is_cancelled_ = true;
    merge_.wait();
    release({&merged_, 1});
    try {
      store_.files_.remove(store_.folder_ / merged_.name());
    } catch (const RunError&) {  // NOLINT(bugprone-empty-catch): the file is collected later
    }
  }

  void add_run(const SortedRecords& records) override {
    if (!file_) {
      table_.files.push_back(new_file());
      file_ = store_.files_.open_private(store_.folder_ / table_.files.back().name(), 0);
    }
    table_.files.back().append_run(*file_, [&](const RecordVisitor& visit) {
      records([&](const KeyRecord& record) {
        table_.range.begin = std::min<uint64_t>(table_.range.begin, record.hash);
        table_.range.end = std::max(table_.range.end, record.hash + uint64_t{1});
        visit(record);
      });
    });
  }

  size_t save(uint64_t live_bytes) override {
    if (damage_) std::rethrow_exception(damage_);
    const uint64_t written = file_ ? table_.files.back().size() : 0;
    if (merge_.valid() && merge_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
      end_merge();
    if (!merge_.valid()) begin_merge_if_due(live_bytes);
    // If changes outrun the merges, or runs are too short for one, the job waits for them.
    while (merge_.valid() &&
           (table_.files.size() > 3 * kUsualFiles || record_bytes() > 3 * live_bytes)) {
      end_merge();
      begin_merge_if_due(live_bytes);
    }

    const std::lock_guard lock(store_.mutex_);
    Saved& saved = store_.saved_;
    if (file_) saved.unsynced.push_back(std::move(file_));
    saved.written_bytes += written;
    saved.tables.push_back(table_);
    return saved.tables.size() - 1;
  }

  bool is_intact() const override {
    return !damage_ && std::ranges::all_of(table_.files, [&](const RunFile& file) {
      return store_.files_.size(store_.folder_ / file.name()) == file.size();
    });
  }

 private:
  static constexpr size_t kUsualFiles = 8;

  RunFile new_file() {
    RunFile file = RunFile::with_new_id();
    const std::lock_guard lock(store_.mutex_);
    store_.in_use_.insert(file.id);
    return file;
  }

  void release(std::span<const RunFile> files) {
    const std::lock_guard lock(store_.mutex_);
    for (const RunFile& file : files) store_.in_use_.erase(file.id);
  }

  uint64_t record_bytes() const {
    uint64_t bytes = 0;
    for (const RunFile& file : table_.files) bytes += file.record_bytes;
    return bytes;
  }

  /// Merges all files if half of their records are outdated. If they are only too many, it merges
  /// the newest ones, back to a file that is much larger than those.
  void begin_merge_if_due(uint64_t live_bytes) {
    const std::vector<RunFile>& files = table_.files;
    merge_begin_ = 0;
    merge_end_ = files.size();
    if (files.size() < 2 || damage_) return;
    if (record_bytes() <= 2 * live_bytes) {
      if (files.size() <= kUsualFiles) return;
      merge_begin_ = files.size() - 2;
      uint64_t bytes = files[merge_begin_].size() + files.back().size();
      while (merge_begin_ > 0 && files[merge_begin_ - 1].size() <= 2 * bytes)
        bytes += files[--merge_begin_].size();
    }
    merged_ = new_file();
    merge_ = std::async(std::launch::async, &OpenTable::merge, this,
                        std::vector(files.begin() + merge_begin_, files.end()), merged_);
  }

  RunFile merge(const std::vector<RunFile>& inputs, RunFile output) const {
    const std::unique_ptr<GrowingFile> file =
        store_.files_.open_private(store_.folder_ / output.name(), 0);
    output.append_run(*file, [&](const RecordVisitor& visit) {
      RunMerger merger(store_.files_, store_.folder_, inputs);
      for (std::optional<KeyRecord> record; !is_cancelled_ && (record = merger.next());) {
        // A tombstone is needed only while an older file may have its key.
        if (!record->value.empty() || merge_begin_ > 0) visit(*record);
      }
    });
    if (!is_cancelled_) file->sync();
    return output;
  }

  void end_merge() {
    std::vector<RunFile>& files = table_.files;
    try {
      merged_ = merge_.get();
    } catch (const DamagedState&) {
      // The job still has its state, so it gets the chance to write the table again.
      damage_ = std::current_exception();
      return release({&merged_, 1});
    }
    release({files.begin() + merge_begin_, files.begin() + merge_end_});
    files[merge_begin_] = merged_;
    files.erase(files.begin() + merge_begin_ + 1, files.begin() + merge_end_);
  }

  RunStore& store_;
  StoredTable table_;
  std::unique_ptr<GrowingFile> file_;  ///< The last of the files, until the checkpoint has it.

  // A merge replaces the files from `merge_begin_` up to `merge_end_` with `merged_`.
  ptrdiff_t merge_begin_ = 0;
  ptrdiff_t merge_end_ = 0;
  RunFile merged_;
  std::atomic<bool> is_cancelled_ = false;
  std::exception_ptr damage_;  ///< Set once a merge has found a damaged file.
  std::future<RunFile> merge_;
};

std::unique_ptr<RecordStore::Table> RunStore::make_table() {
  return std::make_unique<OpenTable>(*this, StoredTable());
}

std::unique_ptr<RecordStore::Table> RunStore::reopen(size_t number) {
  if (!reopens_) return nullptr;
  StoredTable table = restored(number);
  table.owner.clear();
  const std::lock_guard lock(mutex_);
  in_use_.merge(file_ids_of({&table, 1}));
  return std::make_unique<OpenTable>(*this, std::move(table));
}

const StoredTable& RunStore::restored(size_t number) const {
  Loader::require(number < restored_.size());
  return restored_[number];
}

void RunStore::read(size_t number, const RecordVisitor& visit) const {
  RunMerger merger(files_, folder_, restored(number).files);
  while (const std::optional<KeyRecord> record = merger.next()) {
    if (!record->value.empty()) visit(*record);
  }
}

void RunStore::resume(std::vector<StoredTable> tables,
                      const std::function<std::vector<StoredTable>()>& read_earlier_tables) {
  restored_ = std::move(tables);
  listed_ = file_ids_of(restored_);
  if (unused_files(listed_).empty()) return;
  std::set<uint64_t> kept = file_ids_of(read_earlier_tables());
  kept.insert(listed_.begin(), listed_.end());
  for (const Path& path : unused_files(kept)) files_.remove(path);
}

void RunStore::set_owner(const std::string& owner) {
  for (StoredTable& table : saved_.tables) {
    if (table.owner.empty()) table.owner = owner;
  }
}

void RunStore::sync(const Saved& saved) {
  for (const auto& file : saved.unsynced) file->sync();
  if (!std::ranges::includes(listed_, file_ids_of(saved.tables))) files_.sync_folder(folder_);
}

void RunStore::collect(const Saved& saved) {
  std::set<uint64_t> kept = std::exchange(listed_, file_ids_of(saved.tables));
  kept.insert(listed_.begin(), listed_.end());
  for (const Path& path : unused_files(kept)) files_.remove(path);
}

std::vector<Path> RunStore::unused_files(const std::set<uint64_t>& ids) {
  // A file is in use before it is made, so the folder is listed first.
  const std::vector<std::string> names = files_.list(folder_);
  const std::lock_guard lock(mutex_);
  std::vector<Path> paths;
  for (const std::string& name : names) {
    const std::optional<uint64_t> id = RunFile::id_in(name);
    if (id && !ids.contains(*id) && !in_use_.contains(*id)) paths.push_back(folder_ / name);
  }
  return paths;
}

}  // namespace windrow
