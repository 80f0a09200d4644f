shakedown_library(kernels
  asqtad_links.cpp
  correlator.cpp
  cpu/backend.cpp
  cpu/checksum.cpp
  cpu/fields.cpp
  cpu/fifth_dimension.cpp
  cpu/sizing.cpp
  cpu/staggered_loops.cpp
  cpu/tables.cpp
  cpu/wilson_loops.cpp
  decomposition.cpp
  gauge/field.cpp
  gauge/file.cpp
  gauge/ildg.cpp
  gauge/milc.cpp
  gauge/nersc.cpp
  gpu/backend.cpp
  gpu/fields.cpp
  halo.cpp
  lanes.cpp
  lattice.cpp
  reference.cpp
  seeded.cpp
  solver.cpp
  stencil.cpp
  sweep_order.cpp
  verification.cpp
  word_sweeper.cpp
)
target_link_libraries(shakedown_kernels
  PUBLIC shakedown_platform
  PRIVATE PkgConfig::hwy PkgConfig::xxhash pugixml::pugixml ZLIB::ZLIB
)
# Fused multiply-adds come from contraction; complex products need no rescue from infinities, which fail anyway.
target_compile_options(shakedown_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=fast;-fcx-limited-range;-fno-math-errno;-fno-signed-zeros>")
# Packing the parts of plain complex numbers into vectors stalls on every store.
set_source_files_properties(seeded.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)

if(SHAKEDOWN_CUDA)
  # On its own, so that nvcc is given none of the flags of MPI and OpenMP.
  add_library(shakedown_launch OBJECT gpu/launch.cu)
  target_include_directories(shakedown_launch PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(shakedown_launch PRIVATE ${shakedown_cuda_options})
  target_sources(shakedown_kernels PRIVATE $<TARGET_OBJECTS:shakedown_launch>)
else()
  target_sources(shakedown_kernels PRIVATE gpu/launch_absent.cpp)
endif()
