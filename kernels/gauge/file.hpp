#pragma once

#include <filesystem>

#include "kernels/gauge/field.hpp"

namespace shakedown::qcd {

// Operators need links that are unitary to double precision. Other codes state the plaquette of the links as they
// stored them, which differs by about 1e-8 in a 32-bit file.
enum class FileLinks { reunitarised, as_stored };

// Opens a MILC, NERSC or ILDG file, told apart by their content, and verifies its size, its checksums, its plaquette
// where it states one, and that its links are SU(3). Throws InputError, naming the file and the fault.
// The links stay in the page cache, shared by the ranks of a node.
GaugeField read_gauge_file(const std::filesystem::path& path, FileLinks links = FileLinks::reunitarised);

// The same, but from the header alone and without reading the links.
Extents gauge_file_lattice(const std::filesystem::path& path);

}  // namespace shakedown::qcd
