#pragma once

#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

namespace windrow {

/// An open file, closed when this goes.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) ::close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// Why the last system call failed.
inline std::string last_error() { return std::generic_category().message(errno); }

/// In quotes and printable, but whole, since the end of a path says most.
std::string quote_path(const std::string& path);

/// Throws a RunError for the last system call: `cannot write NAME: ...`.
[[noreturn]] void fail_to(std::string_view action, const std::string& name);

/// False if it failed.
bool write_all(int descriptor, std::string_view bytes);

/// Fills `into` unless the file ends first. Nothing if it failed.
std::optional<size_t> read_at(int descriptor, uint64_t offset, std::span<char> into);

}  // namespace windrow
