#include "io/s3/s3_client.h"

#include <algorithm>

#include "base/module.h"
#include "base/option_ids.h"
#include "base/text.h"
#include "base/url.h"
#include "io/format/arrow_module.h"
#include "io/s3/s3_module.h"
#include "storage/descriptor.h"

namespace windrow {

void check_s3_address(std::string_view address) {
  std::vector<std::string_view> steps = split(address.substr(kS3Prefix.size()), '/');
  // What stands in place of a bucket may be a key and its secret, so it is not shown.
  if (!is_made_of(steps[0], "-._")) {
    throw UsageError(
        "an s3:// address is s3://BUCKET/KEY, with no wildcard in the bucket; credentials go in "
        "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server in {}",
        opt::kS3Endpoint);
  }
  constexpr size_t kLongestKey = 1024;
  if (address.size() > kS3Prefix.size() + steps[0].size() + 1 + kLongestKey) {
    throw UsageError("{} has a key of more than {}, which S3 does not allow; shorten it",
                     quote(address), count_of(kLongestKey, "byte"));
  }
  if (steps.back().empty()) steps.pop_back();
  const auto is_odd = [](std::string_view step) {
    return step.empty() || step == "." || step == "..";
  };
  if (std::ranges::any_of(steps, is_odd)) {
    throw UsageError("{} has '//', '.' or '..' in its key; write the key in full",
                     quote_path(std::string(address)));
  }
}

void check_s3_endpoint(std::string_view url, const Phrase& place) {
  const Url parts(url);
  if ((parts.scheme == "http" || parts.scheme == "https") && !parts.host.empty() &&
      url.find_first_of("@?") == url.npos) {
    return;
  }
  throw UsageError(At{place},
                   "give a URL such as https://HOST or http://localhost:9000; credentials go in "
                   "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

S3Client::S3Client(std::optional<std::string> endpoint, Notify notify,
                   std::function<bool()> is_stopping)
    : outer_(current),
      endpoint_(std::move(endpoint)),
      remote_{"S3", std::move(notify), std::move(is_stopping)} {
  if (endpoint_) check_s3_endpoint(*endpoint_, opt::kS3Endpoint);
  current = this;
}

ObjectStore& S3Client::connected() {
  const std::lock_guard lock(mutex_);
  if (store_) return *store_;
  for (const char* name : {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) {
    const char* value = std::getenv(name);
    if (endpoint_ || value == nullptr || *value == '\0') continue;
    check_s3_endpoint(value, name);
    endpoint_ = value;
  }
  if (endpoint_) remote_.name = "S3 at " + printable(without_secrets(*endpoint_));
  arrow_module();  // It checks that this processor can run Arrow.
  const auto* module = static_cast<const S3Module*>(load_module("arrow_s3", "S3"));
  store_ = module->open(endpoint_.value_or(""));
  return *store_;
}

void S3Client::ask(const std::string& address, const std::function<void(ObjectStore&)>& request) {
  constexpr int kFirstAttempts = 4;
  check_s3_address(address);
  ObjectStore& store = connected();
  Retry retry(remote_);
  for (int attempt = 1;; ++attempt) {
    try {
      request(store);
      has_answered_ = true;
      return retry.succeed();
    } catch (const S3Unavailable& failure) {
      if (!has_answered_ && attempt == kFirstAttempts) {
        throw RunError("cannot reach {} for {}: {}; check the network, and {} or AWS_ENDPOINT_URL",
                       remote_.name, quote_path(address), failure.what(), opt::kS3Endpoint);
      }
      retry.wait(failure.what());
    }
  }
}

std::optional<ObjectStore::Version> S3Client::version(const std::string& address) {
  std::optional<Version> found;
  ask(address, [&](ObjectStore& store) { found = store.version(address); });
  return found;
}

std::vector<ObjectStore::Entry> S3Client::list(const std::string& folder, bool is_deep) {
  std::vector<Entry> entries;
  ask(folder, [&](ObjectStore& store) { entries = store.list(folder, is_deep); });
  return entries;
}

size_t S3Client::read(const std::string& address, uint64_t offset, std::span<char> into) {
  size_t count = 0;
  ask(address, [&](ObjectStore& store) { count = store.read(address, offset, into); });
  return count;
}

void S3Client::write(const std::string& address, const Content& content) {
  ask(address, [&](ObjectStore& store) { store.write(address, content); });
}

}  // namespace windrow
