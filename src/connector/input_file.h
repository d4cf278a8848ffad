#pragma once

#include <atomic>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "format/byte_stream.h"

namespace windrow {

/// A file, pipe or device to read.
struct InputFile {
  std::string path;  ///< `-` is standard input.
  bool is_regular;   ///< It can be read again, and never keeps a reader waiting.
  uint64_t size;     ///< If it is regular.
  uint64_t start;    ///< Where reading begins: standard input may have been read before.

  std::string name() const;
};

/// True if `word` has wildcards, and is not the name of a file.
bool is_glob(const std::string& word);

/// The files and folders that match, in the order of their names.
std::vector<std::string> expand_glob(const std::string& pattern);

/// Expands globs, each in the order of its names. Throws a UsageError for an argument that names
/// nothing that can be read.
std::vector<InputFile> find_input_files(std::span<const std::string> arguments);

/// Adds what it reads to `bytes_read`, unless that is null. With `keep_open` false, a regular file
/// is opened for each read, so that any number of files can be read in turns.
std::unique_ptr<ByteSource> open_input_file(const InputFile& file, bool keep_open,
                                            std::atomic<uint64_t>* bytes_read);

}  // namespace windrow
