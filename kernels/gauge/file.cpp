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
  const char* bytes = &links.bytes[number * links.link_bytes()];
  const auto next = [&] {
    const char* real = std::exchange(bytes, bytes + links.real_bytes);
    return links.real_bytes == 4 ? decode<float>(real, links.byte_order) : decode<double>(real, links.byte_order);
  };
  Matrix link;
  for (int i = 0; i < links.rows; ++i)
    for (auto& entry : link[i]) entry = {next(), next()};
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

GaugeField verified_field(const OpenFile& file, FileLinks wanted) {
  const StoredLinks& links = file.links;
  if (links.verify_checksum) links.verify_checksum(links);
  verify_unitary(links);
  const auto link = [file, wanted](const Coordinate& x, int mu) {
    const Matrix stored = stored_link(file.links, index_of(x, file.links.lattice) * kDimensions + mu);
    return wanted == FileLinks::as_stored ? stored : reunitarised(stored);
  };
  GaugeField gauge{links.lattice, link,
                   fmt::format("xxh3 {:016x}", XXH3_64bits(links.bytes.data(), links.bytes.size()))};

  // A sum of words cannot see extents or links that have changed places. Headers round the plaquette.
  if (links.plaquette) {
    const double measured = plaquette(gauge);
    if (!(std::abs(measured - *links.plaquette) < 1e-4))
      throw InputError("corrupt: the links have plaquette {:.8f}, but the header states {}", measured,
                       *links.plaquette);
  }
  return gauge;
}

auto naming_the_file(const std::filesystem::path& path, const auto& use) {
  try {
    return use(open_file(path));
  } catch (const std::runtime_error& error) {
    throw InputError("gauge file {}: {}", path.string(), error.what());
  }
}

}  // namespace

GaugeField read_gauge_file(const std::filesystem::path& path, FileLinks links) {
  return naming_the_file(path, [&](const OpenFile& file) { return verified_field(file, links); });
}

Extents gauge_file_lattice(const std::filesystem::path& path) {
  return naming_the_file(path, [](const OpenFile& file) { return file.links.lattice; });
}

}  // namespace shakedown::qcd
