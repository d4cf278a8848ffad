#include "front/job_file/job_text.h"

#include <fstream>
#include <iostream>

#include "base/text.h"
#include "io/format/encoding.h"
#include "storage/descriptor.h"

namespace windrow {

std::string read_manifest_file(const std::string& path) {
  constexpr size_t kLargest = size_t{4} << 20;
  std::ifstream file;
  if (path != "-") file.open(path);
  std::istream& stream = path == "-" ? std::cin : file;
  std::string text(kLargest + 1, '\0');
  stream.read(text.data(), static_cast<std::streamsize>(text.size()));
  if (stream.bad() || (stream.fail() && !stream.eof())) {
    throw UsageError("cannot read {}: {}", quote_path(path), last_error());
  }
  text.resize(stream.gcount());
  if (text.size() > kLargest) {
    throw UsageError("{} is over {}M, which is too large for a job; name its YAML or SQL file",
                     quote_path(path), kLargest >> 20);
  }
  return text;
}

bool is_hop_file(const Arguments& arguments, const std::string& path, std::string_view text) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  if (path.ends_with(".hpl") || trim(text).starts_with('<')) return true;
  if (arguments.has(opt::kParam)) {
    throw UsageError("--param is for Hop's files; YAML takes its variables from the environment");
  }
  return false;
}

hop::Request hop_request_of(Arguments& arguments, const std::string& path,
                            const std::string& text) {
  hop::Request request{path, text};
  for (const std::string& parameter : arguments.all(opt::kParam)) {
    const size_t equals = parameter.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw UsageError("--param takes NAME=VALUE, as in --param PROJECT_HOME=.");
    }
    const std::string name = parameter.substr(0, equals);
    if (!request.parameters.emplace(name, parameter.substr(equals + 1)).second) {
      throw UsageError("--param names {} twice; keep one", quote(name));
    }
  }
  arguments.options.erase(opt::kParam);
  return request;
}

}  // namespace windrow
