#pragma once

#include "connector/input.h"
#include "connector/input_file.h"

namespace windrow {

/// A text file that is read for ever: as it grows, and through the files that take its name.
std::shared_ptr<Input> make_followed_input(const InputFile& file, Notify notify);

}  // namespace windrow
