#pragma once

#include <cstddef>
#include <cstdint>

namespace windrow {

/// The machine's memory, or its container's if that is less.
uint64_t usable_memory();

/// What this process holds now.
uint64_t memory_in_use();

/// Has freed memory kept for the next chunk, and not handed back to be faulted in again.
void tune_allocator();

/// Has large blocks handed back at once. A server has a thread for each client, and the allocator
/// would otherwise keep the memory of a large request for each of them.
void tune_allocator_for_server();

}  // namespace windrow
