#include "storage/descriptor.h"

#include <poll.h>

#include "base/error.h"
#include "base/text.h"

namespace windrow {

std::string quote_path(const std::string& path) { return "'" + printable(path) + "'"; }

void fail_to(std::string_view action, const std::string& name) {
  const bool is_full = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  throw RunError("cannot {} {}: {}; {}", action, name, last_error(),
                 is_full ? "make room, or write elsewhere" : "check the path and its permissions");
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      pollfd wait{descriptor, POLLOUT, 0};
      ::poll(&wait, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::optional<size_t> read_at(int descriptor, uint64_t offset, std::span<char> into) {
  size_t filled = 0;
  while (filled < into.size()) {
    const ssize_t count = ::pread(descriptor, into.data() + filled, into.size() - filled,
                                  static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count < 0 && errno != EINTR) return std::nullopt;
    if (count > 0) filled += count;
  }
  return filled;
}

}  // namespace windrow
