windrow_test(time
  SOURCES
    calendar_test.cpp duration_test.cpp spelling_guess_test.cpp time_parser_test.cpp
    time_round_trip_test.cpp time_writer_test.cpp zone_test.cpp
  USES time)
