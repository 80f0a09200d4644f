shakedown_library(kernels
  asqtad_links.cpp
  correlator.cpp
  cpu/backend.cpp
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
  halo.cpp
  lanes.cpp
  lattice.cpp
  reference.cpp
  seeded.cpp
  solver.cpp
  stencil.cpp
  verification.cpp
)
target_link_libraries(shakedown_kernels
  PUBLIC shakedown_platform
  PRIVATE PkgConfig::hwy PkgConfig::xxhash pugixml::pugixml ZLIB::ZLIB
)
# Fused multiply-adds come from contraction; complex products need no rescue from infinities, which fail anyway.
target_compile_options(shakedown_kernels PRIVATE -ffp-contract=fast -fcx-limited-range -fno-math-errno -fno-signed-zeros)
# Packing the parts of plain complex numbers into vectors stalls on every store.
set_source_files_properties(seeded.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
