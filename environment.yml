# Everything that builds and tests shakedown, without root. See docs/building.md.
name: shakedown
channels:
  - conda-forge
  - nodefaults
dependencies:
  - c-compiler
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - pkg-config
  - patchelf # for scripts/bundle
  - openmpi >=5,<6
  - libhwloc
  - libxml2-devel # hwloc.pc asks for it
  - hdf5 =*=nompi*
  - cli11
  - libhwy
  - tomlplusplus
  - fmt
  - nlohmann_json
  - pugixml
  - xxhash
  - zlib
  - re2
  - openssl
  # For the tests.
  - gtest
  - gmock
  - rapidcheck
  - benchmark
  - h5py
  - pandas
