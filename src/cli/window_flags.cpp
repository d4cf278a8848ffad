#include "cli/window_flags.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/console.h"
#include "cli/hop_flags.h"
#include "cli/pipeline_flags.h"
#include "numaflow/vertex_window.h"
#include "options/window_options.h"

namespace windrow {
namespace {

Settings window_in_file(Arguments& arguments, std::string path) {
  std::optional<std::string> name;
  const size_t mark = path.rfind('#');
  if (mark != std::string::npos && ::access(path.c_str(), F_OK) != 0) {
    name = path.substr(mark + 1);
    path.resize(mark);
  }
  const std::string text = read_manifest_file(path);
  if (is_hop_file(arguments, path, text)) return window_of_hop(arguments, path, text, name);
  return read_vertex_window(text, printable(path), name, tell);
}

}  // namespace

void resolve_window_from(Arguments& arguments) {
  const std::optional<std::string> path = arguments.text("--window-from");
  if (!path && arguments.has("--param") && (arguments.command->command & (kRun | kCheck)) == 0) {
    throw UsageError("--param is for the Hop file of --window-from; leave it out");
  }
  if (!path) return;
  options_that_name_windows(arguments);
  arguments.options.erase("--window-from");
  arguments.options.merge(window_in_file(arguments, *path));
}

}  // namespace windrow
