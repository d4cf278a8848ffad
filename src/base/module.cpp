#include "base/module.h"

#include <dlfcn.h>

#include <filesystem>

#include "base/error.h"

namespace windrow {

const void* load_module(std::string_view name, std::string_view purpose) {
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const auto path =
      program.parent_path().parent_path() / fmt::format("lib/windrow/libwindrow_{}.so", name);
  const std::string symbol = fmt::format("windrow_{}_module", name);
  void* library = program.empty() ? nullptr : ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* module = library == nullptr ? nullptr : ::dlsym(library, symbol.c_str());
  if (module == nullptr) {
    throw RunError(
        "the module for {} cannot be loaded: {}; keep lib/windrow beside the program's bin "
        "folder, as the build and `cmake --install` lay them out",
        purpose,
        program.empty() ? "/proc/self/exe does not tell where the program is" : ::dlerror());
  }
  return module;
}

}  // namespace windrow
