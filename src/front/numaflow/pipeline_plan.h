#pragma once

#include <set>

#include "front/numaflow/pipeline_graph.h"
#include "front/options/arguments.h"
#include "plan/plan.h"

namespace windrow {

/// The settings of one run of a pipeline, beyond those in the pipeline itself.
struct PipelineRun {
  Settings options;
  /// The sources and sinks that are replaced by files of messages.
  std::set<std::string> replayed;
  /// True for a pipeline that has just one window, and could be written as one command with flags.
  /// Its checkpoints are those of that command, so that each can resume the other.
  bool is_one_job = false;
  /// True if every edge must carry messages, because the saved state was written by such a plan.
  bool passes_only_messages = false;
};

/// A pipeline's plan, and what must be connected to it. Rows pass from vertex to vertex as typed
/// columns, and become messages only for a function or a sink that takes those.
struct PipelinePlan {
  enum class Kind {
    kRowSource,
    kMessageSource,
    kDecode,
    kEncode,
    kMap,
    kReduce,
    kMessageSink,
    kRowSink
  };

  /// A Scan, External or Sink node.
  struct End {
    Kind kind;
    NodeIndex node;
    const VertexSpec* vertex;
    Settings zone;                    ///< The time zone options for reading or writing a file.
    std::optional<NodeIndex> window;  ///< The last Window node before a sink.
  };

  Plan plan;
  std::vector<End> ends;  ///< These are in the order of their nodes.
};

/// Builds the plan, or throws a UsageError. `pipeline` must outlive the result.
PipelinePlan plan_of(const PipelineSpec& pipeline, const PipelineRun& run);

/// Returns the pipeline's watermark settings as a plan node.
WatermarkNode watermark_of(const PipelineSpec& pipeline);

}  // namespace windrow
