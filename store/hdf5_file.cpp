#include "store/hdf5_file.hpp"

#include <hdf5.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "store/text.hpp"

namespace shakedown {
namespace {

constexpr std::size_t kChunkBytes = 1 << 18;
constexpr std::size_t kGreatestCompression = 1100;  // deflate cannot pass 1032

template <class Status>
Status checked(Status status, const std::string& what) {
  if (status >= 0) return status;
  std::string reason;
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &reason);
  // Of a failed system call it gives a long account, in which only the system's own message matters.
  constexpr std::string_view kSystemMessage = "error message = '";
  if (const std::size_t at = reason.find(kSystemMessage); at != std::string::npos) {
    reason.erase(0, at + kSystemMessage.size());
    reason = reason.substr(0, reason.find('\''));
  }
  throw Hdf5Error(what + ": " + printable(reason));
}

// Any identifier that the library gave.
class Handle {
 public:
  Handle(hid_t id, const std::string& what) : id_(checked(id, what)) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

template <class Number>
hid_t number_type() {
  if constexpr (std::is_same_v<Number, double>) return H5T_NATIVE_DOUBLE;
  if constexpr (std::is_same_v<Number, std::int32_t>) return H5T_NATIVE_INT32;
  return std::is_same_v<Number, std::uint32_t> ? H5T_NATIVE_UINT32 : H5T_NATIVE_UINT64;
}

// Calls put(type, bytes) with the cells as HDF5 takes them.
template <class Cell, class Put>
void pack(const std::vector<Cell>& cells, Put put) {
  if constexpr (std::is_same_v<Cell, std::string>) {
    std::size_t width = 1;
    for (const std::string& cell : cells) width = std::max(width, valid_utf8(cell).size());
    std::string bytes(width * cells.size(), '\0');
    for (std::size_t i = 0; i < cells.size(); ++i) valid_utf8(cells[i]).copy(&bytes[i * width], width);
    const Handle type(H5Tcopy(H5T_C_S1), "string type");
    checked(H5Tset_size(type, width) | H5Tset_cset(type, H5T_CSET_UTF8) | H5Tset_strpad(type, H5T_STR_NULLPAD),
            "string type");
    put(type, bytes.data());
  } else {
    put(number_type<Cell>(), cells.data());
  }
}

// `count` cells of type `stored`, which get(type, bytes) supplies.
template <class Cell, class Get>
std::vector<Cell> unpack(hid_t stored, std::size_t count, const std::string& what, Get get) {
  std::vector<Cell> cells(count);
  if constexpr (std::is_same_v<Cell, std::string>) {
    if (H5Tget_class(stored) != H5T_STRING || H5Tis_variable_str(stored) != 0)
      throw Hdf5Error(what + ": not text of fixed length");
    const std::size_t width = H5Tget_size(stored);
    std::string bytes(width * count, '\0');
    checked(get(stored, bytes.data()), what);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view cell(&bytes[i * width], width);
      cells[i] = cell.substr(0, cell.find('\0'));
    }
  } else {
    checked(get(number_type<Cell>(), cells.data()), what);
  }
  return cells;
}

// Checksummed chunks. Measured doubles hardly compress, and trying would take most of the time.
Handle dataset_layout(hid_t type, hsize_t count, const std::string& what) {
  Handle layout(H5Pcreate(H5P_DATASET_CREATE), what);
  checked(H5Pset_obj_track_times(layout, false), what);
  if (count == 0) return layout;
  const hsize_t chunk = std::clamp<hsize_t>(kChunkBytes / H5Tget_size(type), 1, count);
  checked(H5Pset_chunk(layout, 1, &chunk), what);
  if (H5Tget_class(type) != H5T_FLOAT) checked(H5Pset_deflate(layout, 1), what);
  checked(H5Pset_fletcher32(layout), what);
  return layout;
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode) {
  H5dont_atexit();  // its exit handler crashes on a file that could not be closed, as on a full disk
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const std::string what = "opening it";
  const Handle access(H5Pcreate(H5P_FILE_ACCESS), what);
  checked(H5Pset_file_locking(access, false, true), what);
  if (mode == Mode::read) {
    id_ = checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access), what);
    return;
  }
  // The oldest layout that has checksums on all its own structures, whatever library we were built with.
  checked(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), what);
  id_ = checked(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access), what);
}

Hdf5File::~Hdf5File() {
  if (id_ >= 0) H5Fclose(id_);
}

void Hdf5File::close() { checked(H5Fclose(std::exchange(id_, -1)), "closing it"); }

template <class Cell>
void Hdf5File::write(const std::string& path, const std::vector<Cell>& cells) {
  pack(cells, [&](hid_t type, const void* bytes) {
    const hsize_t count = cells.size();
    const Handle space(H5Screate_simple(1, &count, nullptr), path);
    const Handle links(H5Pcreate(H5P_LINK_CREATE), path);
    checked(H5Pset_create_intermediate_group(links, 1), path);
    const Handle dataset(
        H5Dcreate2(id_, path.c_str(), type, space, links, dataset_layout(type, count, path), H5P_DEFAULT), path);
    if (count > 0) checked(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes), path);
    checked(H5Dflush(dataset), path);  // or a failure would come in ~Handle, unheard
  });
}

template <class Cell>
std::vector<Cell> Hdf5File::read(const std::string& path) const {
  const Handle dataset(H5Dopen2(id_, path.c_str(), H5P_DEFAULT), path);
  const Handle stored(H5Dget_type(dataset), path);
  const auto count =
      static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(Handle(H5Dget_space(dataset), path)), path));
  if (count == 0) return {};
  if (count > H5Dget_storage_size(dataset) * kGreatestCompression / std::max<std::size_t>(H5Tget_size(stored), 1))
    throw Hdf5Error(path + ": fewer rows are stored than declared");
  return unpack<Cell>(stored, count, path, [&](hid_t type, void* bytes) {
    return H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes);
  });
}

bool Hdf5File::has(const std::string& path) const {
  for (std::size_t end = 0; end != std::string::npos;) {
    end = path.find('/', end + 1);
    if (checked(H5Lexists(id_, path.substr(0, end).c_str(), H5P_DEFAULT), path) == 0) return false;
  }
  return true;
}

bool Hdf5File::has_attribute(const std::string& path, const std::string& name) const {
  return checked(H5Aexists_by_name(id_, path.c_str(), name.c_str(), H5P_DEFAULT), path) > 0;
}

template <class Cell>
void Hdf5File::set_attribute(const std::string& path, const std::string& name, const Cell& cell) {
  pack(std::vector{cell}, [&](hid_t type, const void* bytes) {
    const Handle space(H5Screate(H5S_SCALAR), name);
    const Handle attribute(
        H5Acreate_by_name(id_, path.c_str(), name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), name);
    checked(H5Awrite(attribute, type, bytes), name);
  });
}

template <class Cell>
Cell Hdf5File::attribute(const std::string& path, const std::string& name) const {
  const Handle attribute(H5Aopen_by_name(id_, path.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), name);
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), name)) != 1)
    throw Hdf5Error(name + ": not one value");
  return unpack<Cell>(Handle(H5Aget_type(attribute), name), 1, name,
                      [&](hid_t type, void* bytes) { return H5Aread(attribute, type, bytes); })[0];
}

template void Hdf5File::write(const std::string&, const std::vector<std::string>&);
template void Hdf5File::write(const std::string&, const std::vector<double>&);
template void Hdf5File::write(const std::string&, const std::vector<std::int32_t>&);
template void Hdf5File::write(const std::string&, const std::vector<std::uint32_t>&);
template void Hdf5File::write(const std::string&, const std::vector<std::uint64_t>&);
template std::vector<std::string> Hdf5File::read(const std::string&) const;
template std::vector<double> Hdf5File::read(const std::string&) const;
template std::vector<std::int32_t> Hdf5File::read(const std::string&) const;
template std::vector<std::uint32_t> Hdf5File::read(const std::string&) const;
template std::vector<std::uint64_t> Hdf5File::read(const std::string&) const;
template void Hdf5File::set_attribute(const std::string&, const std::string&, const std::string&);
template void Hdf5File::set_attribute(const std::string&, const std::string&, const std::int32_t&);
template std::string Hdf5File::attribute(const std::string&, const std::string&) const;
template std::int32_t Hdf5File::attribute(const std::string&, const std::string&) const;

}  // namespace shakedown
