// NERSC's format: lines of KEY = VALUE between BEGIN_HEADER and END_HEADER, then links of two or three rows.
#include <cmath>
#include <map>

#include "kernels/gauge/format.hpp"

namespace shakedown::qcd {
namespace {

using Header = std::map<std::string_view, std::string_view>;

// Leaves `file` at the first link.
Header take_header(std::string_view& file) {
  constexpr std::size_t kLongestHeader = 1 << 16;
  Header header;
  for (std::string_view rest = file.substr(0, kLongestHeader);;) {
    const std::size_t end = rest.find('\n');
    if (end == std::string_view::npos) throw InputError("truncated or corrupt: the NERSC header has no END_HEADER");
    const std::string_view line = rest.substr(0, end);
    rest.remove_prefix(end + 1);
    file.remove_prefix(end + 1);
    if (trimmed(line) == "END_HEADER") return header;
    if (const std::size_t equals = line.find('='); equals != std::string_view::npos)
      header[trimmed(line.substr(0, equals))] = trimmed(line.substr(equals + 1));
  }
}

std::string_view required(const Header& header, std::string_view key) {
  if (!header.contains(key)) throw InputError("the NERSC header has no {}", key);
  return header.at(key);
}

// With no byte order named, the archive means big-endian and Grid little-endian. The checksum confirms the choice.
bool starts_with_unit_row(const StoredLinks& links) {
  double norm = 0;
  for (std::size_t k = 0; k < 6 && links.bytes.size() >= links.link_bytes(); ++k) norm += std::pow(links.real(k), 2);
  return std::abs(norm - 1) < 1e-3;
}

void verify_sum(const StoredLinks& links, std::uint32_t stated) {
  std::uint32_t sum = 0;
  for (std::size_t i = 0; i < links.bytes.size(); i += 4)
    sum += decode<std::uint32_t>(&links.bytes[i], links.byte_order);
  if (sum != stated)
    throw InputError("corrupt: the links have checksum {:08x}, but the header states {:08x}", sum, stated);
}

}  // namespace

std::optional<StoredLinks> parse_nersc(std::string_view file) {
  if (!file.starts_with("BEGIN_HEADER")) return std::nullopt;
  Header header = take_header(file);
  StoredLinks links;
  links.bytes = file;
  for (int mu = 0; mu < kDimensions; ++mu) {
    const std::string key = fmt::format("DIMENSION_{}", mu + 1);
    links.lattice[mu] = header_number<int>(key, required(header, key));
  }

  const std::string_view type = required(header, "DATATYPE");
  if (type != "4D_SU3_GAUGE" && type != "4D_SU3_GAUGE_3x3")
    throw InputError(R"(DATATYPE "{:.40}" is neither 4D_SU3_GAUGE nor 4D_SU3_GAUGE_3x3)", type);
  links.rows = type == "4D_SU3_GAUGE" ? 2 : 3;

  // The original archive's files name no number format, and are 32-bit.
  const std::string_view numbers = header.emplace("FLOATING_POINT", "IEEE32").first->second;
  const std::string_view width = numbers.substr(0, 6);
  const std::string_view order = numbers.substr(width.size());
  if ((width != "IEEE32" && width != "IEEE64") || (!order.empty() && order != "BIG" && order != "LITTLE"))
    throw InputError(R"(FLOATING_POINT "{:.40}" is not IEEE32 or IEEE64, followed by BIG or LITTLE)", numbers);
  links.real_bytes = width == "IEEE32" ? 4 : 8;
  links.byte_order =
      order == "LITTLE" || (order.empty() && !starts_with_unit_row(links)) ? std::endian::little : std::endian::big;

  const auto sum = header_number<std::uint32_t>("CHECKSUM", required(header, "CHECKSUM"), 16);
  links.verify_checksum = [sum](const StoredLinks& stored) { verify_sum(stored, sum); };
  if (header.contains("PLAQUETTE")) links.plaquette = header_number<double>("PLAQUETTE", header.at("PLAQUETTE"));
  return links;
}

}  // namespace shakedown::qcd
