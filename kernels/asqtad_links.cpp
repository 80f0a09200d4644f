// The paths of a fat link in direction mu spread only sideways, so the links are made one slice of constant x_mu at a
// time, in little memory and with no communication. With S_a X the sum of the two staples of X in direction a, and b, c
// the other two sideways directions, the 85 paths factor into twelve staple sums:
//
//   F = (c1 - 6 cL) U + sum_a S_a [c3 U + cL S_a U + S_b (c5 U + c7 S_c U) + S_c (c5 U + c7 S_b U)]
//
// since S_a S_a U is the two Lepage staples, and twice U from the paths that turn straight back.
#include "kernels/asqtad_links.hpp"

#include <array>
#include <utility>
#include <vector>

#include "kernels/site/inline.hpp"
#include "platform/memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/asqtad_links.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace shakedown::qcd::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "kernels/site/colour-inl.hpp"

// A matrix whose rows are SIMD vectors, padded to four columns.
struct alignas(32) Rows {
  std::array<Complex<std::array<double, 4>>, 3> row;
};

constexpr hn::CappedTag<double, 4> kRowTag;
using RowVec = hn::Vec<hn::CappedTag<double, 4>>;

Rows to_rows(const Matrix& matrix) {
  Rows rows{};
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) {
      rows.row[i].re[j] = matrix[i][j].real();
      rows.row[i].im[j] = matrix[i][j].imag();
    }
  return rows;
}

Matrix to_matrix(const Rows& rows) {
  Matrix matrix;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) matrix[i][j] = {rows.row[i].re[j], rows.row[i].im[j]};
  return matrix;
}

SHAKEDOWN_INLINE Complex<RowVec> load_row(const Rows& matrix, int i, std::size_t column) {
  return {hn::Load(kRowTag, &matrix.row[i].re[column]), hn::Load(kRowTag, &matrix.row[i].im[column])};
}

// Sets each row i of `matrix` to make(i, first column), as many columns at a time as a vector holds.
SHAKEDOWN_INLINE void set_rows(Rows& matrix, const auto& make) {
  SHAKEDOWN_UNROLL
  for (int i = 0; i < 3; ++i)
    for (std::size_t column = 0; column < 3; column += hn::MaxLanes(kRowTag)) {
      const Complex<RowVec> row = make(i, column);
      hn::Store(row.re, kRowTag, &matrix.row[i].re[column]);
      hn::Store(row.im, kRowTag, &matrix.row[i].im[column]);
    }
}

// sum += a b, or a^+ b
template <bool Adjoint = false>
HWY_NOINLINE void add_product(Rows& HWY_RESTRICT sum, const Rows& a, const Rows& b) {
  set_rows(sum, [&](int i, std::size_t column) SHAKEDOWN_INLINE_LAMBDA {
    Complex<RowVec> row = load_row(sum, i, column);
    SHAKEDOWN_UNROLL
    for (int k = 0; k < 3; ++k) {
      const auto& entries = a.row[Adjoint ? k : i];
      const Complex<RowVec> entry{hn::Set(kRowTag, entries.re[Adjoint ? i : k]),
                                  hn::Set(kRowTag, entries.im[Adjoint ? i : k])};
      Adjoint ? add_conjugate_product(row, entry, load_row(b, k, column))
              : add_product(row, entry, load_row(b, k, column));
    }
    return row;
  });
}

template <bool Adjoint = false>
SHAKEDOWN_INLINE Rows product(const Rows& a, const Rows& b) {
  Rows result{};
  add_product<Adjoint>(result, a, b);
  return result;
}

SHAKEDOWN_INLINE Rows mixed(double x, const Rows& a, double y, const Rows& b) {
  Rows result{};
  set_rows(result, [&](int i, std::size_t column) SHAKEDOWN_INLINE_LAMBDA {
    const Complex<RowVec> first = load_row(a, i, column);
    const Complex<RowVec> second = load_row(b, i, column);
    return Complex<RowVec>{hn::Set(kRowTag, x) * first.re + hn::Set(kRowTag, y) * second.re,
                           hn::Set(kRowTag, x) * first.im + hn::Set(kRowTag, y) * second.im};
  });
  return result;
}

// The sites of one slice: the rank's own and, where the lattice is cut, two more on each side. It is treated as
// periodic, so that what is computed on that rim is wrong but never reaches the rank's own sites.
class Slice {
 public:
  Slice(const GaugeField& gauge, const Decomposition& decomposition, int mu)
      : gauge_(gauge), decomposition_(decomposition), mu_(mu) {
    const Extents extents = extents_of(decomposition, mu);
    Coordinate rim{};
    for (int nu = 0; nu < kDimensions; ++nu) rim[nu] = (extents[nu] - decomposition.local[nu]) / 2;
    sites_.resize(volume(extents));
#pragma omp parallel for
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      const Coordinate x = coordinate_of(static_cast<std::int64_t>(site), extents);
      for (int a = 0; a < 3; ++a) {
        sites_[site].ahead[a] = index_of(moved(x, {sideways(a), 1}, extents), extents);
        sites_[site].behind[a] = index_of(moved(x, {sideways(a), -1}, extents), extents);
        sites_[site].x[sideways(a)] = x[sideways(a)] - rim[sideways(a)];
        sites_[site].own &=
            x[sideways(a)] >= rim[sideways(a)] && sites_[site].x[sideways(a)] < decomposition.local[sideways(a)];
      }
    }
    Rows* next = (pages_ = Pages(kMatrices * sites_.size() * sizeof(Rows))).as<Rows>().data();
    for (auto* group : {&lower_, &upper_, &upper_adjoint_, &thin_, &mixed_, &inner_})
      for (Rows*& field : *group) field = std::exchange(next, next + sites_.size());
  }

  static double bytes(const Decomposition& decomposition) {
    std::int64_t sites = 0;
    for (int mu = 0; mu < kDimensions; ++mu) sites = std::max(sites, volume(extents_of(decomposition, mu)));
    return static_cast<double>(sites) * (kMatrices * sizeof(Rows) + sizeof(Site));
  }

  void make_links(double u0, Parity parity, const LinkSink& sink) {
    const int extent = decomposition_.local[mu_];
    // Backward hops need the fat link of the slice before the first, and the long links of the three before it.
#pragma omp parallel
    for (int position = -3; position < extent + 2; ++position) {
      const bool fattens = position >= -1 && position < extent;
      load_links(position, position >= -2 && position < extent);
      if (fattens) sum_inner_staples(position, 1 / (u0 * u0));
#pragma omp for schedule(static)
      for (std::size_t site = 0; site < sites_.size(); ++site) {
        if (!sites_[site].own) continue;
        if (fattens)
          deliver(site, position, 2 * mu_, parity, sink, [&] { return fat_link(site, position, 1 / (u0 * u0)); });
        if (position >= -1)
          deliver(site, position - 2, 8 + 2 * mu_, parity, sink, [&] {
            return product(thin(position - 2)[site], product(thin(position - 1)[site], thin(position)[site]));
          });
      }
    }
  }

 private:
  static constexpr std::size_t kMatrices = 18;
  struct Site {
    Coordinate x{};
    std::array<std::uint32_t, 3> ahead{};
    std::array<std::uint32_t, 3> behind{};
    bool own = true;
  };

  static Extents extents_of(const Decomposition& decomposition, int mu) {
    Extents extents = decomposition.local;
    for (int nu = 0; nu < kDimensions; ++nu) extents[nu] += decomposition.split(nu) ? 4 : 0;
    extents[mu] = 1;
    return extents;
  }

  int sideways(int a) const { return a < mu_ ? a : a + 1; }
  Rows* thin(int position) const { return thin_[(position + 3) % 3]; }

  Matrix link_at(std::size_t site, int position, int nu) const {
    Coordinate x = sites_[site].x;
    x[mu_] = position;
    return gauge_.link(decomposition_.to_global(x), nu);
  }

  void load_links(int position, bool sideways_too) {
#pragma omp single
    std::swap(lower_, upper_);
#pragma omp for schedule(static)
    for (std::size_t site = 0; site < sites_.size(); ++site) {
      thin(position)[site] = to_rows(link_at(site, position, mu_));
      for (int a = 0; a < 3 && sideways_too; ++a) {
        const Matrix link = link_at(site, position + 1, sideways(a));
        upper_[a][site] = to_rows(link);
        upper_adjoint_[a][site] = to_rows(adjoint(link));
      }
    }
  }

  // sum += S_a field
  void add_staples(Rows& sum, int a, const Rows* field, std::size_t site) const {
    const std::size_t behind = sites_[site].behind[a];
    add_product(sum, lower_[a][site], product(field[sites_[site].ahead[a]], upper_adjoint_[a][site]));
    add_product<true>(sum, lower_[a][behind], product(field[behind], upper_[a][behind]));
  }

  // Leaves the square brackets of the formula in inner_. `w` is 1 / u0^2.
  void sum_inner_staples(int position, double w) {
    const Rows* u = thin(position);
#pragma omp for schedule(static)
    for (std::size_t site = 0; site < sites_.size(); ++site)
      for (int a = 0; a < 3; ++a) {
        Rows staples{};
        add_staples(staples, a, u, site);
        mixed_[a][site] = mixed(w * w / 64, u[site], w * w * w / 384, staples);
        inner_[a][site] = mixed(w / 16, u[site], -w * w / 16, staples);
      }
#pragma omp for schedule(static)
    for (std::size_t site = 0; site < sites_.size(); ++site)
      for (int a = 0; a < 3; ++a) {
        add_staples(inner_[a][site], (a + 1) % 3, mixed_[(a + 2) % 3], site);
        add_staples(inner_[a][site], (a + 2) % 3, mixed_[(a + 1) % 3], site);
      }
  }

  Rows fat_link(std::size_t site, int position, double w) const {
    Rows sum = mixed(5.0 / 8, thin(position)[site], 6 * w * w / 16, thin(position)[site]);
    for (int a = 0; a < 3; ++a) add_staples(sum, a, inner_[a], site);
    return sum;
  }

  // A link joins sites of opposite parity, so it belongs to one end or the other.
  void deliver(std::size_t site, int position, int forward_hop, Parity parity, const LinkSink& sink,
               const auto& make) const {
    Coordinate x = sites_[site].x;
    x[mu_] = position;
    const bool forward = parity_of(x) == parity;
    if (!forward) x[mu_] += hop_number(forward_hop).steps;
    if (x[mu_] < 0 || x[mu_] >= decomposition_.local[mu_]) return;
    const Matrix link = to_matrix(make());
    sink(x, forward ? forward_hop : forward_hop + 1, forward ? link : adjoint(link));
  }

  const GaugeField& gauge_;
  const Decomposition& decomposition_;
  int mu_;
  std::vector<Site> sites_;
  Pages pages_;
  std::array<Rows*, 3> lower_{};  // the sideways links of this slice
  std::array<Rows*, 3> upper_{};  // and of the next
  std::array<Rows*, 3> upper_adjoint_{};
  std::array<Rows*, 3> thin_{};   // the links in direction mu, of this slice and the two before it
  std::array<Rows*, 3> mixed_{};  // c5 U + c7 S_a U
  std::array<Rows*, 3> inner_{};
};

void make_links(const GaugeField& gauge, double u0, const Decomposition& decomposition, Parity parity,
                const LinkSink& sink) {
  for (int mu = 0; mu < kDimensions; ++mu) Slice(gauge, decomposition, mu).make_links(u0, parity, sink);
}

}  // namespace
}  // namespace shakedown::qcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::qcd {

HWY_EXPORT(make_links);

double asqtad_scratch_bytes(const Decomposition& decomposition) {
  return HWY_STATIC_DISPATCH(Slice)::bytes(decomposition);
}

void make_asqtad_links(const GaugeField& gauge, double u0, const Decomposition& decomposition, Parity parity,
                       const LinkSink& sink) {
  HWY_DYNAMIC_DISPATCH(make_links)(gauge, u0, decomposition, parity, sink);
}

}  // namespace shakedown::qcd
#endif
