#pragma once

#include "exec/operator.h"

namespace windrow {

std::unique_ptr<Operator> make_join_operator(const OperatorContext& context);

}  // namespace windrow
