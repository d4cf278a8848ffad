// Runs a fuzz target on every file of a folder, with no fuzzer.

#include <filesystem>
#include <fstream>
#include <vector>

#include "target.h"

int main(int count, char** words) {
  size_t files = 0;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(words[count - 1], error)) {
    std::printf("%s\n", entry.path().c_str());
    std::ifstream file(entry.path(), std::ios::binary);
    const std::vector<uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    ++files;
  }
  return files > 0 ? 0 : 1;
}
