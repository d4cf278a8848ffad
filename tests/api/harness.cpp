#include "api/harness.h"

#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <random>
#include <sstream>

namespace windrow {

v1::Time at(int64_t seconds) { return v1::Time(std::chrono::seconds(seconds)); }

v1::Job job_of(const std::string& options) {
  v1::Job job(options.starts_with("assign") ? v1::Job::Gives::kRows : v1::Job::Gives::kAggregates);
  std::istringstream words(options);
  for (std::string word; std::getline(words >> std::ws, word, ';');) {
    const size_t mark = word.find('=');
    if (mark != std::string::npos) {
      job.set(word.substr(0, mark), word.substr(mark + 1));
    } else if (word != "assign") {
      job.set(word);
    }
  }
  return job;
}

Texts lines_of(const v1::Results& results) {
  Texts lines;
  for (const auto row : results) {
    std::string& line = lines.emplace_back();
    for (size_t column = 0; column < results.columns().size(); ++column) {
      v1::Value cell = row[column];
      if (cell.kind() == v1::Value::Kind::kTime)
        cell = (cell.as_time() - at(0)) / std::chrono::seconds(1);
      line += (column > 0 ? "," : "") + to_string(cell);
    }
  }
  return lines;
}

Events::Events(size_t count) {
  static constexpr const char* kKeys[] = {"a", "b", "a key too long for two words"};
  std::mt19937 random(1);
  for (size_t row = 0; row < count; ++row) {
    cells.insert(cells.end(),
                 {at(100 + row * 2 - random() % 12), kKeys[random() % 3], random() % 50});
  }
}

void Events::push(v1::Engine& engine, size_t first, size_t count) const {
  engine.push(columns, std::span(cells).subspan(first * columns.size(), count * columns.size()));
}

std::string Events::as_csv() const {
  std::string text = "ts,key,n\n";
  for (size_t i = 0; i < cells.size(); ++i) text += to_string(cells[i]) + ",,\n"[i % 3];
  return text;
}

const Texts& window_jobs() {
  static const Texts kJobs = {
      "fixed=10s; by=key; agg=count(), sum(n), collect(n)",
      "sliding=30s/10s; by=key; delay=3s; agg=mean(n), median(n), last(key)",
      "cumulate=30s/10s; by=key; delay=0s; where=n > 5; having=count() > 1; agg=max(n)",
      "session=7s; by=key; delay=4s; session-extent; dedupe-by=n; agg=sum(n)",
      "session=7s; max-length=15s; by=key; delay=9s; agg=sum(n)",
      "trailing=20s; by=key; delay=9s; agg=top_k(n, 2)",
      "fixed=5s; by=key; delay=5s; fill; partial=mark; agg=sum(n)",
      "fixed=20s; delay=1s; allowed-lateness=5s; trigger=watermark(early=count(3)); agg=sum(n)",
      "session=5s; by=key; delay=1s; allowed-lateness=9s; panes=retracting; agg=sum(n)",
      "global; by=key; top=2 by total; agg=total=sum(n)",
  };
  return kJobs;
}

Texts lines_with_reloads(const v1::Job& job, const Events& events) {
  v1::Engine engine = v1::Engine::load(job, v1::Engine(job).save());
  for (size_t row = 0; row < events.size(); ++row) {
    events.push(engine, row, 1);
    engine = v1::Engine::load(job, engine.save());
  }
  engine.finish();
  return lines_of(v1::Engine::load(job, engine.save()).take());
}

ArrowArrayStream stream_of(const ArrowTable& table, int64_t batch_rows) {
  const auto reader = std::make_shared<arrow::TableBatchReader>(table);
  reader->set_chunksize(batch_rows);
  ArrowArrayStream stream{};
  EXPECT_TRUE(arrow::ExportRecordBatchReader(reader, &stream).ok());
  return stream;
}

ArrowTable arrow_of(const v1::Results& results) {
  ArrowArrayStream stream;
  results.to_arrow(&stream);
  ArrowTable table = arrow::ImportRecordBatchReader(&stream).ValueOrDie()->ToTable().ValueOrDie();
  EXPECT_EQ(table->ValidateFull().ToString(), "OK");
  return table;
}

}  // namespace windrow
