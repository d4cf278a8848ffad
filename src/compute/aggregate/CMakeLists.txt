windrow_layer(aggregate
  SOURCES
    approx_count_distinct.cpp
    approx_quantile.cpp
    collect.cpp
    collect_rows.cpp
    count_distinct.cpp
    histogram.cpp
    hyper_log_log.cpp
    max_gap.cpp
    quantile.cpp
    quantile_sketch.cpp
    ranking.cpp
    sorted_list.cpp
    state_conversion.cpp
    tally.cpp
    top_k.cpp
    value_counts.cpp
    value_key.cpp
    window_funnel.cpp
  HOT
    catalog.cpp
    series.cpp
    state_store.cpp
  APART
    total.cpp
  USES table
  PRIVATE Boost::headers PkgConfig::xxhash)
