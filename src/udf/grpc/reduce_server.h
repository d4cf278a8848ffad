#pragma once

#include "udf/serve_protocol.h"

namespace windrow {

/// As in GrpcModule.
std::unique_ptr<ReduceServer> start_reduce_server(const ReduceService& service);

}  // namespace windrow
