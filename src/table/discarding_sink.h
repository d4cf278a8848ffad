#pragma once

#include "table/sink.h"

namespace windrow {

/// A sink that keeps nothing.
class DiscardingSink final : public Sink {
 public:
  void begin(const Schema& /*schema*/) override {}
  Write encode(const Table& /*table*/) override {
    return [] {};
  }
  void commit() override {}
};

}  // namespace windrow
