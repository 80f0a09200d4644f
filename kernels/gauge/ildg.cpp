// ILDG's format: LIME records, of which one holds big-endian links and the others XML about them.
#include <zlib.h>

#include <map>
#include <pugixml.hpp>
#include <sstream>

#include "kernels/gauge/format.hpp"

namespace shakedown::qcd {
namespace {

// The first record of each type.
using Records = std::map<std::string_view, std::string_view>;

bool starts_a_record(std::string_view bytes) { return bytes.starts_with("\x45\x67\x89\xab"); }

Records split_records(std::string_view file) {
  constexpr std::size_t kHeaderBytes = 144;
  Records records;
  for (std::size_t offset = 0; offset < file.size();) {
    const std::string_view rest = file.substr(offset);
    if (rest.size() < kHeaderBytes) throw InputError("truncated: it ends inside the LIME header at byte {}", offset);
    if (!starts_a_record(rest)) throw InputError("corrupt: no LIME record starts at byte {}", offset);
    const auto length = decode<std::uint64_t>(&rest[8], std::endian::big);
    if (length > rest.size() - kHeaderBytes)
      throw InputError("truncated: the LIME record at byte {} should hold {} bytes, but only {} follow", offset, length,
                       rest.size() - kHeaderBytes);
    const std::string_view type = rest.substr(16, kHeaderBytes - 16);
    records.emplace(type.substr(0, type.find('\0')), rest.substr(kHeaderBytes, length));
    offset += kHeaderBytes + (length + 7) / 8 * 8;
  }
  return records;
}

std::string element(const Records& records, std::string_view type, const char* name, const char* otherwise = nullptr) {
  const std::string_view xml = records.at(type).substr(0, records.at(type).find('\0'));
  pugi::xml_document document;
  document.load_buffer(xml.data(), xml.size());
  const pugi::xml_node node = document.document_element().child(name);
  if (!node && otherwise) return otherwise;
  if (!node) throw InputError("corrupt: the {} record has no <{}>", type, name);
  return node.child_value();
}

void find_shape(const Records& records, StoredLinks& links) {
  if (records.contains("ildg-format")) {
    const auto number = [&](const char* name) {
      return header_number<int>(name, element(records, "ildg-format", name));
    };
    links.lattice = {number("lx"), number("ly"), number("lz"), number("lt")};
    const int bits = number("precision");
    if (bits != 32 && bits != 64) throw InputError("the ildg-format record states precision {}, not 32 or 64", bits);
    links.real_bytes = bits / 8;
    links.rows = header_number<int>("rows", element(records, "ildg-format", "rows", "3"));
    if (links.rows != 2 && links.rows != 3)
      throw InputError("the ildg-format record states {} rows, not 2 or 3", links.rows);
  } else if (records.contains("scidac-private-file-xml") && records.contains("scidac-private-record-xml")) {
    std::istringstream extents(element(records, "scidac-private-file-xml", "dims"));
    for (int& extent : links.lattice) extents >> extent;
    links.real_bytes = trimmed(element(records, "scidac-private-record-xml", "precision")) == "D" ? 8 : 4;
  } else {
    throw InputError("it has neither an ildg-format record nor SciDAC records, so its extents are unknown");
  }
}

void verify_sums(const StoredLinks& links, const RotatingSums& stated) {
  const std::size_t site_bytes = kDimensions * links.link_bytes();
  RotatingSums sums;
  for (std::size_t site = 0; site < links.bytes.size() / site_bytes; ++site)
    sums.add(crc32_z(0, reinterpret_cast<const Bytef*>(&links.bytes[site * site_bytes]), site_bytes), site);
  sums.expect(stated);
}

}  // namespace

std::optional<StoredLinks> parse_ildg(std::string_view file) {
  if (!starts_a_record(file)) return std::nullopt;
  const Records records = split_records(file);
  const auto data = records.find(records.contains("ildg-binary-data") ? "ildg-binary-data" : "scidac-binary-data");
  if (data == records.end()) throw InputError("it is a LIME file with no ildg-binary-data record");
  StoredLinks links;
  links.bytes = data->second;
  find_shape(records, links);

  if (records.contains("scidac-checksum")) {
    const auto sum = [&](const char* name) {
      return header_number<std::uint32_t>(name, element(records, "scidac-checksum", name), 16);
    };
    links.verify_checksum = [stated = RotatingSums{sum("suma"), sum("sumb")}](const StoredLinks& stored) {
      verify_sums(stored, stated);
    };
  } else if (records.contains("scidac-private-record-xml")) {
    throw InputError("truncated: it has SciDAC records, but not the scidac-checksum that ends them");
  }
  return links;
}

}  // namespace shakedown::qcd
