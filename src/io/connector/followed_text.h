#pragma once

// What a look at the present text of a followed file shows.

#include <string>
#include <vector>

#include "io/connector/followed_file.h"

namespace windrow {

/// Returns the length of the run of zeros at the start of a file. A writer that is not in append
/// mode leaves such a hole when its file is truncated, because it keeps its offset.
uint64_t hole_in(FollowedFile& file, const std::string& encoding);

/// Counts the line ends in the first `end` bytes of the file's text, as UTF-8.
uint64_t line_ends_before(uint64_t end, FollowedFile& file, const std::string& encoding);

/// True if more than half of the columns stand as whole words in the head of the file.
bool names_most_of(const std::vector<std::string>& columns, FollowedFile& file,
                   const std::string& encoding);

}  // namespace windrow
