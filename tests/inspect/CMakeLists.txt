windrow_test(inspect SOURCES inspect_test.cpp USES inspect)
# The command that it suggests is run as a user would run it.
add_dependencies(inspect_test windrow)
target_compile_definitions(inspect_test PRIVATE PROGRAM_FOLDER="$<TARGET_FILE_DIR:windrow>")
