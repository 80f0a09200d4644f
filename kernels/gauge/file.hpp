#pragma once

#include <filesystem>

#include "kernels/gauge/field.hpp"

// MILC, NERSC and ILDG files, told apart by their content. Each function throws InputError, naming the file and the
// fault.
namespace shakedown::qcd {

// Operators need links that are unitary to double precision. Other codes state the plaquette of the links as they
// stored them, which differs by about 1e-8 in a 32-bit file.
enum class FileLinks { reunitarised, as_stored };

// Verifies the size of a file, its checksums, its plaquette where it states one, and that its links are SU(3).
void verify_gauge_file(const std::filesystem::path& path);

// For a file that has been verified. The links stay in the page cache, shared by the ranks of a node.
GaugeField open_gauge_file(const std::filesystem::path& path, FileLinks links = FileLinks::reunitarised);

// From the header alone.
Extents gauge_file_lattice(const std::filesystem::path& path);

}  // namespace shakedown::qcd
