# Under pip nobody has run `make setup`, so this tells what is missing, and fetches libraries.
execute_process(COMMAND ${PROJECT_SOURCE_DIR}/scripts/setup --tell build)

# pip hides itself from a build through PYTHONPATH, and the scripts need it.
foreach(library arrow librdkafka)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH ${PROJECT_SOURCE_DIR}/scripts/fetch-${library}
    RESULT_VARIABLE fetch_failed)
  if(fetch_failed)
    message(WARNING "The library ${library} could not be fetched, so it must be installed already.")
  endif()
endforeach()
