#include "format/arrow_module.h"

#include <dlfcn.h>

#include <filesystem>

namespace windrow {
namespace {

const ArrowModule* load_module() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("sse4.2") == 0) {  // Arrow's libraries would crash on loading
    throw RunError("Parquet and Arrow need a processor with SSE4.2; use CSV or JSON Lines here");
  }
#endif
  std::error_code ignored;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const auto path = program.parent_path().parent_path() / "lib/windrow/libwindrow_arrow.so";
  void* library = program.empty() ? nullptr : ::dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const void* module = library == nullptr ? nullptr : ::dlsym(library, "windrow_arrow_module");
  if (module == nullptr) {
    throw RunError(
        "the module for Parquet and Arrow cannot be loaded: {}; keep lib/windrow beside the "
        "program's bin folder, as the build and `cmake --install` lay them out",
        program.empty() ? "/proc/self/exe does not tell where the program is" : ::dlerror());
  }
  return static_cast<const ArrowModule*>(module);
}

}  // namespace

const ArrowModule& arrow_module() {
  static const ArrowModule* const module = load_module();
  return *module;
}

}  // namespace windrow
