#pragma once

#include <functional>

#include "http/connection.h"
#include "http/message.h"

namespace windrow {

/// Answers one client's requests until it leaves or falls silent, or `should_leave` between two.
void converse(Connection& connection, const HttpHandler& handler,
              const std::function<bool()>& should_leave);

}  // namespace windrow
