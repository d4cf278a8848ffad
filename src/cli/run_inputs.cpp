#include "cli/run_inputs.h"

#include <algorithm>

#include "base/text.h"
#include "cli/console.h"
#include "cli/http_flags.h"
#include "cli/kafka_flags.h"
#include "cli/settings.h"
#include "connector/file_input.h"
#include "connector/followed_input.h"
#include "connector/log_input.h"
#include "connector/rotated_files.h"
#include "http/address.h"

namespace windrow {
namespace {

void refuse_rotated(const std::vector<InputFile>& followed) {
  for (const InputFile& log : followed) {
    for (const InputFile& other : followed) {
      if (!is_rotation_of(other.path, log.path)) continue;
      throw UsageError(
          "--follow: {} is a rotated {}, so after the next rotation rows would count twice; follow "
          "only {}",
          other.name(), log.name(), log.name());
    }
  }
}

}  // namespace

RunInputs::RunInputs(const RunContext& context) {
  const Arguments& arguments = context.arguments;
  const bool follows = arguments.has("--follow");
  check_http_flags(arguments);
  size_t http_inputs = 0;
  for (const std::string& word : input_words_from(arguments)) {
    if (is_http_url(word)) {
      all.push_back(make_log_input(http_input_from(context, word, ++http_inputs)));
      never_ends = true;
      continue;
    }
    if (is_kafka_address(word)) {
      for (auto& log : context.kafka.open_input(word, context.control.doorbell())) {
        all.push_back(make_log_input(std::move(log)));
      }
      never_ends |= !context.kafka.inputs_end();
      continue;
    }
    for (const InputFile& file : find_input_files({&word, 1})) {
      files.push_back(file);
      all.push_back(follows ? make_followed_input(file, tell) : make_file_input(file));
      never_ends |= follows;
    }
  }
  if (follows) refuse_rotated(files);
  has_streams =
      std::ranges::any_of(all, [](const auto& input) { return input->flow() == Flow::kStream; });
  if (follows && files.empty())
    throw UsageError("--follow is for files, and no input is one; leave it out");
}

bool RunInputs::is_finite_work() const {
  return !never_ends && std::ranges::all_of(files, &InputFile::is_regular);
}

bool RunInputs::are_all_files() const {
  return !has_streams && std::ranges::all_of(files, &InputFile::is_regular);
}

void RunInputs::add(const RunInputs& other) {
  files.insert(files.end(), other.files.begin(), other.files.end());
  has_streams |= other.has_streams;
  never_ends |= other.never_ends;
}

}  // namespace windrow
