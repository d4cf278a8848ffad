# Under pip nobody has run `make setup`, so this tells what is missing, and fetches Arrow.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup --tell build)

# pip hides itself from a build through PYTHONPATH, and the script needs it.
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH ${PROJECT_SOURCE_DIR}/scripts/fetch-arrow
  RESULT_VARIABLE fetch_failed)
if(fetch_failed)
  message(WARNING "Arrow C++ could not be fetched, so it must be installed already.")
endif()
