# canon_link_hooks(TARGET SHARED|STATIC)
#
# Sets the flags that make MLIR call our hooks. TARGET compiles this folder, and passes the link flags on to whatever
# links it. The second argument says how MLIR is linked.

include_guard(GLOBAL)

function(canon_link_hooks target linkage)
  _canon_read_hooked_symbols(symbols)

  if(linkage STREQUAL "SHARED")
    list(TRANSFORM symbols PREPEND "LINKER:--export-dynamic-symbol=")
  elseif(linkage STREQUAL "STATIC")
    list(TRANSFORM symbols PREPEND "LINKER:--wrap=")
    target_compile_definitions(${target} PRIVATE CANON_WRAP_HOOKS)
  else()
    message(FATAL_ERROR "canon_link_hooks takes SHARED or STATIC, not '${linkage}'")
  endif()
  target_link_options(${target} PUBLIC ${symbols})
endfunction()

# The hooks' definitions are the only list of the symbols.
function(_canon_read_hooked_symbols result)
  set(text "")
  foreach(name IN ITEMS hooks.cc memory_files.cc raw_buffers.cc)
    set(source "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
    file(READ "${source}" more)
    string(APPEND text "${more}")
  endforeach()
  # A long symbol is split into several literals.
  string(REGEX REPLACE "\"[ \n]+\"" "" text "${text}")
  string(REGEX MATCHALL "\"_Z[A-Za-z0-9_]+" symbols "${text}")
  string(REPLACE "\"" "" symbols "${symbols}")
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()
