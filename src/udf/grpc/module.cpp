#include "udf/grpc_module.h"

extern "C" [[gnu::visibility("default")]] const windrow::GrpcModule windrow_grpc_module = {};
