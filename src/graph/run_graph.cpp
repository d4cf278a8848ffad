#include "graph/run_graph.h"

#include <map>
#include <utility>

#include "graph/source_set.h"
#include "runtime/saved_run.h"

namespace windrow {
namespace {

using Occasion = Checkpointer::Occasion;

/// A vertex in a checkpoint.
struct SavedVertex {
  std::string name;
  Stats stats;
  uint64_t dropped = 0;
  std::vector<std::pair<std::string, Instant>>
      watermarks;  ///< Of its edges, by where they come from.
  std::string state;

  static void fields(auto& self, auto& archive) {
    archive(self.name, self.stats, self.dropped, self.watermarks, self.state);
  }
};

/// Does `task`, whose errors are about the vertex.
template <class Task>
auto at_vertex(const Vertex& vertex, Task task) {
  const std::string& name = vertex.account().lane.name;
  try {
    return task();
  } catch (const Restart&) {
    throw;
  } catch (const RunError& error) {
    if (std::string_view(error.what()).starts_with(name)) throw;
    throw RunError("{}: {}", name, error.what());
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", name, error.what());
  }
}

class GraphRun {
 public:
  GraphRun(Graph& graph, const RunOptions& options)
      : graph_(graph),
        options_(options),
        control_(options.control != nullptr ? *options.control : own_control_),
        checkpoints_(options.checkpoints),
        inputs_(graph.sources),
        edges_in_(graph.vertices.size()),
        edges_out_(graph.vertices.size()),
        feeds_windows_(graph.vertices.size()) {
    for (Edge& edge : graph.edges) {
      edges_out_[edge.from].push_back(&edge);
      edges_in_[edge.to].push_back(&edge);
    }
    for (size_t index = graph.vertices.size(); index-- > 0;) {
      feeds_windows_[index] = std::ranges::any_of(edges_out_[index], [&](const Edge* edge) {
        return graph.vertices[edge->to]->has_windows() || feeds_windows_[edge->to];
      });
    }
  }

  Ending run(const Outputs& logs) {
    if (!begin()) return Ending::kWasDone;
    report();
    for (bool is_over = false; !is_over;) {
      is_stopped_ = control_.is_stopping();
      if (checkpoints_ != nullptr && (is_stopped_ || checkpoints_->is_due())) {
        take_checkpoint(is_stopped_ ? Occasion::kStop : Occasion::kRoutine);
        if (is_stopped_) return Ending::kPaused;
      }
      if (is_stopped_) control_.cut_short();
      const Portion portion = next_portion();
      throw_if_unread(portion);
      run_round(portion);
      is_over = portion.is_last();
      report();
    }
    for (Sink* log : {logs.late, logs.rejects}) {
      if (log != nullptr) log->commit();
    }
    for (const auto& vertex : graph_.vertices) at_vertex(*vertex, [&] { vertex->commit(); });
    if (checkpoints_ != nullptr) take_checkpoint(Occasion::kEnd);
    return is_stopped_ ? Ending::kCutShort : Ending::kDone;
  }

 private:
  const std::string& name_of(size_t vertex) const {
    return graph_.vertices[vertex]->account().name;
  }

  /// False if the job had finished.
  bool begin() {
    SavedRun run;
    const RunStage stage = restore_run(inputs_, checkpoints_, run);
    std::map<std::string, std::string> states = load(run);
    if (stage != RunStage::kFinished) {
      for (SourceVertex* source : graph_.sources) {
        at_vertex(*source, [&] { source->look_at_rows(run.part(states[source->account().name])); });
      }
    }
    if (checkpoints_ != nullptr) checkpoints_->resume_outputs();
    if (stage == RunStage::kFinished) return false;
    if (stage == RunStage::kRunning) options_.notify(resumed_after(graph_.stats()));

    const SourceRules& rules = graph_.source_rules;
    rota_.emplace(InputRota::Rules{rules.delay, rules.max_jump, rules.idle, rules.delay.has_value(),
                                   rules.processing_time, checkpoints_ != nullptr},
                  inputs_, run);
    last_lanes_ = std::move(run.lanes);
    connect_new_lanes();
    for (const auto& vertex : graph_.vertices) {
      at_vertex(*vertex, [&] { vertex->begin(run.part(states[vertex->account().name])); });
      vertex->account().flush();
    }
    return true;
  }

  void connect_new_lanes() {
    for (; connected_lanes_ < rota_->lane_count(); ++connected_lanes_)
      inputs_.vertex_of(connected_lanes_).connect(*rota_, connected_lanes_);
  }

  /// Sets the counts and the edges, and returns each vertex's own state.
  std::map<std::string, std::string> load(const SavedRun& run) {
    std::map<std::string, std::string> states;
    for (const std::string& bytes : run.shards) {
      auto saved = Loader(run.part(bytes)).next<SavedVertex>();
      for (size_t index = 0; index < graph_.vertices.size(); ++index) {
        if (name_of(index) != saved.name) continue;
        graph_.vertices[index]->account().stats = saved.stats;
        graph_.vertices[index]->account().dropped = saved.dropped;
        const std::map<std::string, Instant> watermarks(saved.watermarks.begin(),
                                                        saved.watermarks.end());
        for (Edge* edge : edges_in_[index]) {
          Loader::require(watermarks.contains(name_of(edge->from)));
          edge->watermark = watermarks.at(name_of(edge->from));
        }
      }
      states[saved.name] = std::move(saved.state);
    }
    return states;
  }

  /// Waits for a moment at most. With no rows, the portion lets the vertices look at the clock.
  Portion next_portion() {
    // A polled input whose empty reads are slow is always due for another.
    const Moment deadline = now() + std::chrono::milliseconds(50);
    for (bool has_waited = false;;) {
      if (std::optional<Portion> portion = rota_->next()) return *portion;
      Lane* lane = has_waited ? nullptr : rota_->lane_to_read();
      if (lane == nullptr) {
        if (!has_waited) control_.doorbell().wait(rota_->pause().value_or(Patience{0}));
        rota_->want_all();
        return {};
      }
      const Patience patience = rota_->patience_for(*lane);
      const Lane::Reading reading = lane->read(inputs_, patience, is_stopped_);
      Lane::Pending* pending = rota_->note(*lane, reading);
      connect_new_lanes();
      has_waited = pending == nullptr && (patience.count() > 0 || now() >= deadline);
      if (pending == nullptr) continue;
      Batch& batch = *reading.batch;
      if (batch.chunk) keep_error(batch, [&] { inputs_.source_of(lane->index).prepare(batch); });
      pending->is_ready = true;
    }
  }

  void run_round(const Portion& portion) {
    for (SourceVertex* source : graph_.sources) source->take(portion);
    for (size_t index = 0; index < graph_.vertices.size(); ++index) {
      Vertex& vertex = *graph_.vertices[index];
      Traffic in = edges_in_[index].empty() ? Traffic() : gather(edges_in_[index]);
      // A later window would count both results of a window that fires again after a pause.
      if (vertex.has_windows() && feeds_windows_[index]) in.pause_time = kBeforeTime;
      Traffic out = at_vertex(vertex, [&] { return vertex.process(std::move(in)); });
      vertex.account().dropped += scatter(std::move(out), edges_out_[index]);
      vertex.account().flush();
    }
    if (RoundLog* rejects = graph_.vertices.front()->account().rules.rejects) rejects->end_round();
  }

  void report() {
    constexpr std::chrono::milliseconds kBetweenReports{20};
    if (now() < next_report_) return;
    next_report_ = now() + kBetweenReports;
    RunStatus status{true, graph_.stats(),
                     std::ranges::min_element(graph_.edges, {}, &Edge::watermark)->watermark,
                     rota_->status()};
    for (const auto& vertex : graph_.vertices) vertex->describe(status);
    if (checkpoints_ != nullptr) status.checkpoints = checkpoints_->status();
    control_.set_status(std::move(status));
  }

  void take_checkpoint(Occasion occasion) {
    SavedRun run{rota_->save_lanes(), rota_->save_idleness()};
    const auto save = [&] {
      for (size_t index = 0; index < graph_.vertices.size(); ++index) {
        Vertex& vertex = *graph_.vertices[index];
        SavedVertex one{
            name_of(index), vertex.account().stats, vertex.account().dropped, {}, vertex.save()};
        for (const Edge* edge : edges_in_[index])
          one.watermarks.emplace_back(name_of(edge->from), edge->watermark);
        run.shards.push_back(saved(one));
      }
      return saved(run);
    };
    checkpoints_->take(save, occasion);
    release_inputs(inputs_, std::exchange(last_lanes_, run.lanes), run.lanes);
  }

  Graph& graph_;
  const RunOptions& options_;
  RunControl own_control_;
  RunControl& control_;
  Checkpointer* const checkpoints_;
  SourceSet inputs_;
  std::vector<std::vector<Edge*>> edges_in_;  ///< By vertex.
  std::vector<std::vector<Edge*>> edges_out_;
  std::vector<bool>
      feeds_windows_;  ///< True for a vertex whose messages can reach one with windows.

  std::optional<InputRota> rota_;
  size_t connected_lanes_ = 0;
  std::vector<SavedLane> last_lanes_;  ///< In the newest checkpoint.
  Moment next_report_;
  bool is_stopped_ = false;
};

}  // namespace

Stats Graph::stats() const {
  Stats all;
  uint64_t read = 0;
  for (size_t index = 0; index < vertices.size(); ++index) {
    const Account& account = vertices[index]->account();
    if (std::ranges::count(edges, index, &Edge::to) == 0) read += account.stats.read();
    if (std::ranges::count(edges, index, &Edge::from) == 0) all.results += account.stats.results;
    all.filtered += account.stats.filtered + account.dropped;
    all.late += account.stats.late;
    all.rejected += account.stats.rejected;
    all.unassigned += account.stats.unassigned;
    all.bad_results += account.stats.bad_results;
    all.partly_late += account.stats.partly_late;
  }
  all.used = read - std::min(read, all.read());
  return all;
}

Ending run_graph(Graph& graph, const Outputs& logs, const RunOptions& options) {
  return GraphRun(graph, options).run(logs);
}

}  // namespace windrow
