#include "udf/process_group.h"

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace windrow {
namespace {

constexpr const char* kLeaderScript =
    R"(trap '' HUP INT TERM; read -r _; kill -s TERM 0; sleep 2; rm -rf -- "$1"; kill -s KILL 0)";

std::string make_socket_folder() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string folder = std::filesystem::absolute(parent) / "windrow-udf-XXXXXX";
  if (::mkdtemp(folder.data()) == nullptr) {
    throw RunError("cannot make a folder in {}: {}; set TMPDIR to one that can be written",
                   quote_path(parent), last_error());
  }
  return folder;
}

}  // namespace

ProcessGroup::ProcessGroup() : folder_(make_socket_folder()) {
  const char* path = std::getenv("PATH");
  try {
    leader_ = spawn({.command = {"/bin/sh", "-c", kLeaderScript, "sh", folder_},
                     .environment = {fmt::format("PATH=/usr/bin:/bin:{}", path ? path : "/bin")},
                     .input = lifeline_.read_end.get()})
                  .process;
  } catch (...) {
    remove_folder();
    throw;
  }
}

ProcessGroup::~ProcessGroup() {
  send(SIGKILL);
  reap(leader_, true);
  remove_folder();
}

// The leader is not reaped before the end, so the group's number cannot pass to a stranger.
void ProcessGroup::send(int signal) const { ::killpg(leader_, signal); }

void ProcessGroup::remove_folder() const {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

}  // namespace windrow
