#include "io/remote/webhook.h"

#include <algorithm>

#include "base/bytes.h"
#include "base/option_ids.h"
#include "base/percent.h"
#include "base/text.h"
#include "base/url.h"

namespace windrow {
namespace {

/// Half of what nginx accepts by default.
constexpr size_t kMostBodyBytes = size_t{512} << 10;

std::string_view name_of_header(std::string_view header) {
  return trim(header.substr(0, header.find(':')));
}

/// A webhook cannot be asked what it has, so this file lists the batches that it has accepted.
class DeliveryLog {
 public:
  DeliveryLog(FileSystem& files, Path path) : files_(files), path_(std::move(path)) {}

  BatchId last(uint64_t sender) const {
    // A crash of the machine may leave half an entry, or zeros, at the end.
    for (uint64_t count = entries(); count-- > 0;) {
      const auto entry =
          load<Entry>(files_.read(path_, count * sizeof(Entry), sizeof(Entry)).data());
      if (entry.sender == sender) return entry.id;
    }
    return {};
  }

  void add(const OutboxBatch& batch) {
    const Entry entry{batch.sender, batch.id};
    const std::string_view bytes(reinterpret_cast<const char*>(&entry), sizeof entry);
    constexpr size_t kMostEntries = 10'000;
    if (file_ && ++added_ % kMostEntries != 0) return file_->append(bytes);
    const Path fresh = path_.string() + ".new";
    file_ = files_.open_private(fresh, 0);
    file_->append(bytes);
    file_->sync();
    files_.rename(fresh, path_);
    files_.sync_folder(folder_of(path_));
  }

  void sync() {
    if (!file_ && entries() > 0) files_.open_private(path_, entries() * sizeof(Entry))->sync();
    if (file_) file_->sync();
  }

 private:
  struct Entry {
    uint64_t sender;
    BatchId id;
  };

  uint64_t entries() const { return files_.size(path_).value_or(0) / sizeof(Entry); }

  FileSystem& files_;
  Path path_;
  std::unique_ptr<GrowingFile> file_;
  size_t added_ = 0;
};

/// Expands the address and the headers, and gives the client their secrets and its login.
RemoteRequest expanded_request(WebhookOptions& options) {
  Secrets& secrets = options.client.secrets;
  const Phrase place = options.client.remote.name;
  const Url typed(options.url);
  if (!typed.user.empty()) {
    std::string& login = options.client.login = secrets.expand(percent_decoded(typed.user), place);
    if (login.find(':') == login.npos) {
      secrets.keep(login);
      login += ':';
    }
  }
  const std::string_view rest(typed.host.data(), options.url.data() + options.url.size());
  RemoteRequest request{fmt::format("{}://{}", typed.scheme, secrets.expand(rest, place))};
  request.has_idempotency_key = true;
  // An answer may quote the path or the query, whole or in part.
  const Url url(request.url);
  if (!url.path.empty()) secrets.keep(url.path.substr(1));
  for (const auto& pieces : {split(url.path, '/'), split(url.query, '&')}) {
    for (std::string_view piece : pieces) {
      piece.remove_prefix(piece.find('=') + 1);
      secrets.keep(piece);
      secrets.keep(percent_decoded(piece));
    }
  }
  for (const std::string& header : options.headers) {
    const std::string value = secrets.expand(
        trim(std::string_view(header).substr(header.find(':') + 1)), opt::kHttpHeader);
    const std::string_view name = name_of_header(header);
    if (trim(value).empty() || value.find_first_of("\r\n") != value.npos) {
      throw UsageError(At{opt::kHttpHeader}, "the value of {} must be one line of text", name);
    }
    if (!equal_ignoring_case(name, "Content-Type")) secrets.keep(value);
    request.headers.push_back(fmt::format("{}: {}", name, value));
  }
  return request;
}

class Webhook final : public Destination {
 public:
  Webhook(WebhookOptions options, const Outbox::Options& outbox)
      : name_(options.client.remote.name),
        request_(expanded_request(options)),
        client_(std::move(options.client)) {
    if (outbox.file) log_.emplace(*outbox.files, outbox.file->string() + ".sent");
  }

  BatchId last_delivered(uint64_t sender) override { return log_->last(sender); }

  void deliver(const OutboxBatch& batch) override {
    RemoteRequest request = request_;
    // A batch begins with its content type, since a resumed run may have other options.
    const size_t type_size = batch.bytes.find('\n');
    request.body = batch.bytes.substr(type_size + 1);
    if (std::ranges::none_of(request.headers, [](const std::string& header) {
          return equal_ignoring_case(name_of_header(header), "Content-Type");
        })) {
      request.headers.push_back(fmt::format("Content-Type: {}", batch.bytes.substr(0, type_size)));
    }
    request.headers.push_back(
        fmt::format("Idempotency-Key: {:016x}{:016x}", batch.sender, batch.id.digest));
    if (const RemoteAnswer answer = client_.send(request); !answer.is_ok()) {
      throw RunError("{}: {}; {}", name_, client_.describe(answer),
                     answer.status / 100 == 3
                         ? "redirects are not followed, so give the address that takes the results"
                         : "check the address, the headers, and what the server takes as a body");
    }
    if (log_) log_->add(batch);
  }

  void sync() override { log_->sync(); }

 private:
  std::string name_;
  RemoteRequest request_;
  HttpClient client_;
  std::optional<DeliveryLog> log_;
};

class OutboxBytes final : public ByteSink {
 public:
  explicit OutboxBytes(Outbox& outbox) : outbox_(outbox) {}

  void write(std::string_view lines) override { outbox_.write(lines); }
  void commit() override {}

 private:
  Outbox& outbox_;
};

class WebhookSink final : public OutboxSink {
 public:
  WebhookSink(const WebhookOptions& options, const WriteOptions& writing,
              const Outbox::Options& outbox)
      : webhook_(options, outbox),
        outbox_(webhook_, outbox, options.posts_each_row ? 1 : kMostBodyBytes),
        lines_(open_writer(std::make_unique<OutboxBytes>(outbox_), writing)) {
    outbox_.set_header(options.posts_each_row ? "application/json\n" : "application/x-ndjson\n");
  }

  Outbox& outbox() override { return outbox_; }
  void begin(const Schema& schema) override { lines_->begin(schema); }
  Write encode(const Table& table) override { return lines_->encode(table); }

 private:
  Webhook webhook_;
  Outbox outbox_;
  std::unique_ptr<Sink> lines_;
};

}  // namespace

void check_header(std::string_view header) {
  const std::string_view name = name_of_header(header);
  if (header.find(':') == header.npos || !is_made_of(name, "-_."))
    throw UsageError(At{opt::kHttpHeader}, "write it like 'Authorization: Bearer ${{TOKEN}}'");
  for (const char* own : {"Idempotency-Key", "Content-Length", "Transfer-Encoding"}) {
    if (equal_ignoring_case(name, own))
      throw UsageError(At{opt::kHttpHeader}, "each request gets its own {}; leave it out", own);
  }
}

void check_webhook(const WebhookOptions& options) {
  const Url url(options.url);
  if (url.host.empty() || url.host.starts_with(':') || url.has_stray_password()) {
    throw UsageError(
        "a webhook's address is like https://HOST/PATH; name the host, and percent-encode any "
        "password before it");
  }
  for (const std::string& header : options.headers) check_header(header);
}

std::unique_ptr<OutboxSink> open_webhook(const WebhookOptions& options, const WriteOptions& writing,
                                         const Outbox::Options& outbox) {
  check_webhook(options);
  return std::make_unique<WebhookSink>(options, writing, outbox);
}

}  // namespace windrow
