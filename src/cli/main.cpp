#include <csignal>

#include <fcntl.h>
#include <unistd.h>
#include "base/error.h"
#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/machine.h"
#include "cli/window_flags.h"
#include "table/sink.h"

namespace {

/// Opens /dev/null on each closed standard stream. Otherwise a file opened later would get that
/// descriptor, and with it the messages or the results. Reading input or writing results there
/// still fails.
void reserve_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDOUT_FILENO ? O_RDONLY : O_WRONLY);
  }
}

}  // namespace

int main(int count, char** words) {
  using namespace windrow;
  reserve_standard_streams();
  // With these signals ignored, a write fails with an error instead of silently ending the process.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  tune_allocator();
  try {
    std::optional<Arguments> arguments = parse_command_line(count, words);
    if (!arguments) return 0;
    resolve_window_from(*arguments);
    if (arguments->has(opt::kPrintSql)) {
      print_sql(*arguments);
      return 0;
    }
    if (arguments->has(opt::kPrintPipeline)) {
      print_pipeline(*arguments);
      return 0;
    }
    const bool has_script = !arguments->inputs.empty() && names_script(arguments->inputs[0]);
    switch (arguments->command->command) {
      case kAggregate:
      case kAssign: run_windows(*arguments); break;
      case kSql: run_sql(*arguments); break;
      case kCheck: has_script ? run_sql(*arguments) : check_pipeline(*arguments); break;
      case kInspect: inspect(*arguments); break;
      case kExplain: explain(*arguments); break;
      case kState: show_state(*arguments); break;
      case kServeUdf: serve_udf(*arguments); break;
      case kCompletions: print_completions(*arguments); break;
      case kManual: print_manual(); break;
      case kRun: has_script ? run_sql(*arguments) : run_pipeline_file(*arguments); break;
    }
    return 0;
  } catch (const OutputClosed&) {
    return 0;
  } catch (const UsageError& error) {
    tell(error.what());
    return 2;
  } catch (const std::exception& error) {
    tell(error.what());
    return 1;
  }
}
