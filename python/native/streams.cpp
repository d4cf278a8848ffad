#include "streams.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace windrow::python {
namespace {

constexpr char kStreamCapsule[] = "arrow_array_stream";
constexpr int64_t kSliceRows = 1 << 17;

/// One of Arrow's structs, until the end of the scope.
template <class Struct>
struct Held {
  explicit Held(Struct taken = {}) : it(taken) {}
  Held(const Held&) = delete;
  Held& operator=(const Held&) = delete;
  ~Held() {
    if (it.release != nullptr) it.release(&it);
  }

  Struct it;
};

void check_stream_call(int code, ArrowArrayStream& stream) {
  if (code == 0) return;
  const char* cause = stream.get_last_error(&stream);
  throw RunError(std::string("the Arrow stream failed: ") +
                 (cause != nullptr ? cause : std::strerror(code)));
}

}  // namespace

ArrowArrayStream* stream_in(nb::handle capsule) {
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), kStreamCapsule));
  if (stream == nullptr) throw nb::python_error();
  if (stream->release == nullptr) {
    throw UsageError("the Arrow stream has been read already; make a new one");
  }
  return stream;
}

ArrowArrayStream take_stream(nb::handle capsule) { return std::exchange(*stream_in(capsule), {}); }

nb::capsule stream_capsule(const Results& results) {
  auto* stream = new ArrowArrayStream{};
  nb::capsule capsule(stream, kStreamCapsule, [](void* pointer) noexcept {
    const std::unique_ptr<ArrowArrayStream> box(static_cast<ArrowArrayStream*>(pointer));
    const Held unread(*box);
  });
  {
    const nb::gil_scoped_release unlocked;
    results.to_arrow(stream);
  }
  return capsule;
}

void push_in_slices(Engine& engine, ArrowArrayStream stream, const std::function<void()>& between) {
  Held source(stream);
  Held<ArrowSchema> schema;
  check_stream_call(source.it.get_schema(&source.it, &schema.it), source.it);
  while (true) {
    Held<ArrowArray> batch;
    check_stream_call(source.it.get_next(&source.it, &batch.it), source.it);
    if (batch.it.release == nullptr) return;
    int64_t done = 0;
    do {
      ArrowArray slice = batch.it;
      slice.offset += done;
      slice.length = std::min(kSliceRows, batch.it.length - done);
      if (slice.null_count != 0) slice.null_count = -1;
      engine.push(schema.it, slice);
      done += slice.length;
      between();
    } while (done < batch.it.length);
  }
}

}  // namespace windrow::python
