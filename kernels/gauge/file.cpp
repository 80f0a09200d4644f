#include "kernels/gauge/file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <xxhash.h>

#include <memory>

#include "kernels/gauge/format.hpp"
#include "platform/files.hpp"

namespace shakedown::qcd {
namespace {

struct OpenFile {
  std::shared_ptr<void> mapping;
  StoredLinks links;
};

StoredLinks parse(std::string_view file) {
  for (const auto& parse_format : {parse_milc, parse_nersc, parse_ildg}) {
    const std::optional<StoredLinks> links = parse_format(file);
    if (!links) continue;
    check_lattice(links->lattice);
    const std::size_t needed = volume(links->lattice) * kDimensions * links->link_bytes();
    if (links->bytes.size() != needed)
      throw InputError("{}: a {} lattice needs {} bytes of links, but there are {}",
                       links->bytes.size() < needed ? "truncated" : "too long", format_extents(links->lattice), needed,
                       links->bytes.size());
    return *links;
  }
  throw InputError("it is not in MILC, NERSC or ILDG format");
}

OpenFile open_file(const std::filesystem::path& path) {
  std::error_code error;
  const std::size_t size = std::filesystem::file_size(path, error);
  if (error) throw InputError("{}", error.message());
  if (size == 0) throw InputError("it is empty");
  void* start = mmap(nullptr, size, PROT_READ, MAP_SHARED, Descriptor(path, O_RDONLY).get(), 0);
  if (start == MAP_FAILED) throw_errno("cannot map it");
  std::shared_ptr<void> mapping(start, [size](void* address) { munmap(address, size); });
  return {std::move(mapping), parse({static_cast<const char*>(start), size})};
}

Matrix stored_link(const StoredLinks& links, std::int64_t number) {
  const std::size_t first = number * 6 * links.rows;
  Matrix link;
  for (std::size_t k = 0; k < std::size_t{3} * links.rows; ++k)
    link[k / 3][k % 3] = {links.real(first + 2 * k), links.real(first + 2 * k + 1)};
  return links.rows == 2 ? completed(link) : link;
}

// Reunitarising would hide damage that no checksum covers: a file without one, or links that were bad when written.
void verify_unitary(const StoredLinks& links) {
  constexpr double kTolerance = 1e-3;
  const std::int64_t count = volume(links.lattice) * kDimensions;
  std::int64_t first_bad = count;
#pragma omp parallel for reduction(min : first_bad)
  for (std::int64_t number = 0; number < count; ++number) {
    const Matrix stored = stored_link(links, number);
    const Matrix unitary = reunitarised(stored);
    double distance = 0;
    for (int k = 0; k < 9; ++k) distance += squared(stored[k / 3][k % 3] - unitary[k / 3][k % 3]);
    if (!(distance < kTolerance * kTolerance)) first_bad = std::min(first_bad, number);
  }
  if (first_bad == count) return;
  const Coordinate x = coordinate_of(first_bad / kDimensions, links.lattice);
  throw InputError("corrupt: the {} link at site ({}, {}, {}, {}) is not in SU(3)", "xyzt"[first_bad % kDimensions],
                   x[0], x[1], x[2], x[3]);
}

GaugeField field_of(const OpenFile& file, FileLinks wanted) {
  const auto link = [file, wanted](const Coordinate& x, int mu) {
    const Matrix stored = stored_link(file.links, index_of(x, file.links.lattice) * kDimensions + mu);
    return wanted == FileLinks::as_stored ? stored : reunitarised(stored);
  };
  return {file.links.lattice, link};
}

void verify(const OpenFile& file) {
  const StoredLinks& links = file.links;
  if (links.verify_checksum) links.verify_checksum(links);
  verify_unitary(links);
  // A sum of words cannot see extents or links that have changed places. Headers round the plaquette.
  if (!links.plaquette) return;
  const double measured = plaquette(field_of(file, FileLinks::as_stored));
  if (!(std::abs(measured - *links.plaquette) < 1e-4))
    throw InputError("corrupt: the links have plaquette {:.8f}, but the header states {}", measured, *links.plaquette);
}

auto naming_the_file(const std::filesystem::path& path, const auto& use) {
  try {
    return use(open_file(path));
  } catch (const std::runtime_error& error) {
    throw InputError("gauge file {}: {}", path.string(), error.what());
  }
}

}  // namespace

void verify_gauge_file(const std::filesystem::path& path) { naming_the_file(path, verify); }

GaugeField open_gauge_file(const std::filesystem::path& path, FileLinks links) {
  return naming_the_file(path, [&](const OpenFile& file) {
    GaugeField gauge = field_of(file, links);
    gauge.fingerprint = fmt::format("xxh3:{:016x}", XXH3_64bits(file.links.bytes.data(), file.links.bytes.size()));
    return gauge;
  });
}

Extents gauge_file_lattice(const std::filesystem::path& path) {
  return naming_the_file(path, [](const OpenFile& file) { return file.links.lattice; });
}

}  // namespace shakedown::qcd
