# Generates the sources that the server needs. Each function writes below the folder `out`.

include_guard(GLOBAL)

# Sets `result` to the files to compile.
function(_canon_generate_sources root out result)
  file(MAKE_DIRECTORY "${out}")
  _canon_compile_protos("${root}" "${out}" sources)
  _canon_write_viewer_page("${root}" "${out}")
  _canon_write_upstream_passes("${out}/upstream_passes.cc")
  set(${result} ${sources} "${out}/upstream_passes.cc" PARENT_SCOPE)
endfunction()

# The code must come from the protoc of the caller's own library, so the SDK cannot ship it.
function(_canon_compile_protos root out result)
  find_program(CANON_PROTOC protoc REQUIRED)
  find_program(CANON_GRPC_PLUGIN grpc_cpp_plugin REQUIRED)
  # gRPC answers health checks itself, but reflection needs their descriptors.
  find_path(CANON_GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)

  file(GLOB_RECURSE api RELATIVE "${root}/proto" "${root}/proto/*.proto")
  file(GLOB_RECURSE internal RELATIVE "${root}" "${root}/core/*.proto" "${root}/server/*.proto")
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS "${root}/proto/*.proto" "${root}/core/*.proto" "${root}/server/*.proto")
  set(messages ${api} ${internal} grpc/health/v1/health.proto)
  set(services ${api})
  list(FILTER services INCLUDE REGEX "service\\.proto$")

  list(TRANSFORM messages REPLACE "^(.+)proto$" "${out}/\\1pb.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM services REPLACE "^(.+)proto$" "${out}/\\1grpc.pb.cc" OUTPUT_VARIABLE stubs)
  list(APPEND sources ${stubs})
  list(TRANSFORM sources REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
  set(protoc "${CANON_PROTOC}" "-I${root}/proto" "-I${root}" "-I${CANON_GRPC_PROTO_DIR}")
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND ${protoc} "--cpp_out=${out}" ${messages}
    COMMAND ${protoc} "--plugin=protoc-gen-grpc=${CANON_GRPC_PLUGIN}" "--grpc_out=${out}" ${services}
    DEPENDS ${inputs} "${CANON_PROTOC}"
    WORKING_DIRECTORY "${out}"
    COMMENT "Compiling canond's protos"
    VERBATIM)
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Leaves an unchanged file alone, so that configuring again compiles nothing.
function(_canon_write file text)
  file(WRITE "${file}.new" "${text}")
  configure_file("${file}.new" "${file}" COPYONLY)
endfunction()

# This is the page with its style and scripts in place, as a C++ string literal.
function(_canon_write_viewer_page root out)
  set(viewer "${root}/server/export/viewer")
  file(GLOB script_files "${viewer}/*.js")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    "${viewer}/page.html" "${viewer}/viewer.css" ${script_files})
  file(READ "${viewer}/page.html" page)
  file(READ "${viewer}/viewer.css" style)
  set(scripts "")
  foreach(file IN LISTS script_files)
    file(READ "${file}" script)
    string(APPEND scripts "${script}")
  endforeach()
  string(REGEX MATCH "[^\n]*@STYLE@[^\n]*\n" style_line "${page}")
  string(REGEX MATCH "[^\n]*@SCRIPTS@[^\n]*\n" scripts_line "${page}")
  string(REPLACE "${style_line}" "${style}" page "${page}")
  string(REPLACE "${scripts_line}" "${scripts}" page "${page}")
  _canon_write("${out}/server/export/viewer/page.inc" "R\"page(${page})page\"\n")
endfunction()

# Lists the passes that the caller's MLIR declares, for sdk/without/upstream_passes.cc.
function(_canon_write_upstream_passes file)
  list(TRANSFORM MLIR_INCLUDE_DIRS APPEND "/mlir/Passes.h.inc" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE headers ${patterns})
  set(passes "")
  foreach(header IN LISTS headers)
    file(STRINGS "${header}" lines REGEX " get(Argument|Name)\\(\\) const override")
    foreach(line IN LISTS lines)
      if(line MATCHES "getArgument.*\"(.+)\"")
        set(argument "${CMAKE_MATCH_1}")
      elseif(line MATCHES "getName.*\"(.+)\"")
        string(APPEND passes "\n    \"${CMAKE_MATCH_1}:${argument} \"")
      endif()
    endforeach()
  endforeach()
  _canon_write("${file}" "namespace canon {\nextern const char* const kUpstreamPasses = \" \"${passes};\n}\n")
endfunction()
