#pragma once

#include "graph/account.h"
#include "graph/functions.h"
#include "table/sink.h"

namespace windrow {

// Each of these takes the sink of a table in the format that it names.

/// For Format::kLines. `line_of` gives a message's line, and `first_line` may be empty.
std::unique_ptr<MessageSink> make_line_sink(std::shared_ptr<Sink> lines, std::string first_line,
                                            std::function<std::string(const Message&)> line_of);

/// For JSON Lines: the form that a replay source reads.
std::unique_ptr<MessageSink> make_replay_sink(std::shared_ptr<Sink> json_lines);

/// For any format: each value is a row. In CSV and the like, the first message's fields are the
/// columns. With `restores_times`, those that it has as RFC 3339 text are written as times.
std::unique_ptr<MessageSink> make_row_sink(std::shared_ptr<Sink> table, bool restores_times,
                                           size_t max_nesting, const Account& account);

/// A message's value as a JSON object on one line.
std::string json_line_of(const Message& message);

std::unique_ptr<MessageSink> make_blackhole();

}  // namespace windrow
