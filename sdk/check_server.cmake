# Fails if the program SERVER is still just the opt tool TOOL. Run it with cmake -P.

execute_process(COMMAND "${SERVER}" --version OUTPUT_VARIABLE version ERROR_VARIABLE errors RESULT_VARIABLE status)
if(version MATCHES "^canond ")
  return()
endif()
# Without the file, the next build links and checks again.
file(REMOVE "${SERVER}")
if(NOT status EQUAL 0)
  message(FATAL_ERROR "the server of ${TOOL} does not start (${status}): ${errors}")
endif()
message(FATAL_ERROR "the main() of ${TOOL} must call canon::ServeIfCanond(argc, argv, registry), from canon/serve.h, "
  "before it parses its command line")
