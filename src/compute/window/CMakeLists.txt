windrow_layer(window
  SOURCES
    active_keys.cpp
    calendar_grid.cpp
    capped_session_operator.cpp
    exact_grid.cpp
    fired_windows.cpp
    gap_filler.cpp
    grid.cpp
    grid_lines.cpp
    key_forms.cpp
    operator.cpp
    ordered_operators.cpp
    pausable_operator.cpp
    saved_keys.cpp
    series.cpp
    sliding_queue.cpp
    trailing_operator.cpp
    trigger.cpp
    trigger_machine.cpp
    triggered_window.cpp
    windowing.cpp
  HOT
    key.cpp
    key_table.cpp
    open_slices.cpp
    previous_values.cpp
    session_operator.cpp
    sliced_operator.cpp
    triggered_grid_operator.cpp
    triggered_operator.cpp
    triggered_session_operator.cpp
  USES aggregate
  PUBLIC Boost::headers
  PRIVATE PkgConfig::xxhash)
