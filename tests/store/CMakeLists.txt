function(has_h5py_and_pandas result python)
  execute_process(COMMAND ${python} -c "import h5py, pandas" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(SHAKEDOWN_PYTHON python3 VALIDATOR has_h5py_and_pandas)

shakedown_test(store
  import_test.cpp
  notation_test.cpp
  records_test.cpp
  LINK shakedown_store
)
target_compile_definitions(store_test PRIVATE
  SHAKEDOWN_PYTHON="${SHAKEDOWN_PYTHON}"
  SHAKEDOWN_STORED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/files"
  SHAKEDOWN_RESULTS_MANUAL="${PROJECT_SOURCE_DIR}/docs/results.md"
)
