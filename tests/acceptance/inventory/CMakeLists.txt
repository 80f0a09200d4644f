find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
shakedown_test(inventory inventory_test.cpp LINK shakedown_acceptance shakedown_benchmarks)
target_compile_definitions(inventory_test PRIVATE SHAKEDOWN_PYTHON="${Python3_EXECUTABLE}"
  SHAKEDOWN_RECORDED_NODE="${PROJECT_SOURCE_DIR}/tests/benchmarks/health/recorded_node.py")
