#include "cli/signals.h"

#include <csignal>
#include <cstdlib>

namespace windrow {
namespace {

constexpr int kStopSignals[] = {SIGINT, SIGTERM};

std::atomic<RunControl*> stopped_run = nullptr;
std::atomic<int> first_signal = 0;
std::atomic<Moment> first_signal_at;

void end_by(int signal) {
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void on_stop_signal(int signal) {
  // A wrapper such as `timeout` sends one to the process and one to its group.
  constexpr std::chrono::milliseconds kEcho{200};
  if (first_signal == 0) {
    first_signal_at = now();
    first_signal = signal;
    if (RunControl* control = stopped_run) control->stop();
  } else if (now() - first_signal_at.load() > kEcho) {
    end_by(signal);
  }
}

}  // namespace

StopSignals::StopSignals(RunControl& control) {
  stopped_run = &control;
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) ::sigaction(signal, &action, nullptr);
}

StopSignals::~StopSignals() { stopped_run = nullptr; }

void StopSignals::pass_on() {
  end_by(first_signal);
  std::_Exit(1);
}

}  // namespace windrow
