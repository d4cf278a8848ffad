windrow_layer(runtime
  SOURCES
    column_names.cpp
    input_rota.cpp
    pipeline.cpp
    plan.cpp
    result_columns.cpp
    result_merger.cpp
    result_plan.cpp
    row_columns.cpp
    row_plan.cpp
    row_reports.cpp
    run.cpp
    sequencer.cpp
    shard.cpp
  USES expr window
  PRIVATE Threads::Threads)
