windrow_layer(options COLD
  SOURCES
    arguments.cpp
    format1_job.cpp
    job_options.cpp
    missing_rows.cpp
    options.cpp
    window_options.cpp
  USES format exec)
