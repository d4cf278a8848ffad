#pragma once

namespace windrow {

/// The code of udf/grpc/. It is a library of its own, loaded on first use, so that a run without
/// user functions does not pay for loading gRPC.
struct GrpcModule {};

/// Throws a RunError if the module cannot be loaded.
const GrpcModule& grpc_module();

}  // namespace windrow
