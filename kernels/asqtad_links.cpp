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
#include "kernels/site/staggered-inl.hpp"

// A matrix whose rows are SIMD vectors, padded to four columns.
template <class T>
struct alignas(4 * sizeof(T)) VectorRows {
  using Tag = hn::CappedTag<T, 4>;
  // As many columns as a vector holds, in registers.
  using Columns = Colours<hn::Vec<Tag>>;

  std::array<Complex<std::array<T, 4>>, 3> row;

  void assign(const Matrix& matrix) {
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) {
        row[i].re[j] = static_cast<T>(matrix[i][j].real());
        row[i].im[j] = static_cast<T>(matrix[i][j].imag());
      }
  }

  Matrix matrix() const {
    Matrix result;
    for (int i = 0; i < 3; ++i)
      for (int j = 0; j < 3; ++j) result[i][j] = {row[i].re[j], row[i].im[j]};
    return result;
  }

  SHAKEDOWN_INLINE Columns columns(std::size_t first) const {
    const auto part = [&](int i) SHAKEDOWN_INLINE_LAMBDA {
      return Complex<hn::Vec<Tag>>{hn::Load(Tag(), &row[i].re[first]), hn::Load(Tag(), &row[i].im[first])};
    };
    return {part(0), part(1), part(2)};
  }

  // To make(first column), a vector's worth of columns at a time.
  SHAKEDOWN_INLINE void set(const auto& make) {
    for (std::size_t first = 0; first < 3; first += hn::MaxLanes(Tag())) {
      const Columns made = make(first);
      SHAKEDOWN_UNROLL
      for (int i = 0; i < 3; ++i) {
        hn::Store(made[i].re, Tag(), &row[i].re[first]);
        hn::Store(made[i].im, Tag(), &row[i].im[first]);
      }
    }
  }

  // Row i with each entry spread over a vector, as the site arithmetic takes a link.
  SHAKEDOWN_INLINE Columns operator()(int i) const {
    const auto entry = [&](int j) SHAKEDOWN_INLINE_LAMBDA {
      return Complex<hn::Vec<Tag>>{hn::Set(Tag(), row[i].re[j]), hn::Set(Tag(), row[i].im[j])};
    };
    return {entry(0), entry(1), entry(2)};
  }

  SHAKEDOWN_INLINE Columns operator*(const Columns& b) const {
    return {row_times((*this)(0), b), row_times((*this)(1), b), row_times((*this)(2), b)};
  }

  // To x a + y b.
  SHAKEDOWN_INLINE void mix(double x, const VectorRows& a, double y, const VectorRows& b) {
    set([&](std::size_t first) SHAKEDOWN_INLINE_LAMBDA {
      const auto u = hn::Set(Tag(), static_cast<T>(x));
      const auto v = hn::Set(Tag(), static_cast<T>(y));
      Columns sum = a.columns(first);
      const Columns other = b.columns(first);
      SHAKEDOWN_UNROLL
      for (int i = 0; i < 3; ++i) sum[i] = {u * sum[i].re + v * other[i].re, u * sum[i].im + v * other[i].im};
      return sum;
    });
  }

  // For a matrix in an array that is being swept.
  SHAKEDOWN_INLINE void prefetch_later() const {
    for (std::size_t offset = 0; offset < sizeof row; offset += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(this + 4) + offset);
  }
};

// The sites of one slice: the rank's own and, where the lattice is cut, two more on each side. It is treated as
// periodic, so that what is computed on that rim is wrong but never reaches the rank's own sites.
template <class T>
class Slice {
 public:
  using Rows = VectorRows<T>;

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
    // Spare room for prefetching, and odd, so that the arrays start in different cache sets.
    const std::size_t length = sites_.size() + 7;
    Rows* next = (pages_ = Pages(kMatrices * length * sizeof(Rows))).template as<Rows>().data();
    for (auto* group : {&lower_, &upper_, &upper_adjoint_, &thin_, &mixed_, &inner_})
      for (Rows*& field : *group) field = std::exchange(next, next + length);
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
          deliver(site, position - 2, 8 + 2 * mu_, parity, sink, [&] { return long_link(site, position - 2); });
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
      thin(position)[site].assign(link_at(site, position, mu_));
      for (int a = 0; a < 3 && sideways_too; ++a) {
        const Matrix link = link_at(site, position + 1, sideways(a));
        upper_[a][site].assign(link);
        upper_adjoint_[a][site].assign(adjoint(link));
      }
    }
  }

  // sum += S_a field
  HWY_NOINLINE void add_staples(Rows& sum, int a, const Rows* field, std::size_t site) const {
    const std::size_t ahead = sites_[site].ahead[a];
    const std::size_t behind = sites_[site].behind[a];
    // There are more arrays here than the hardware will follow.
    field[ahead].prefetch_later();
    field[behind].prefetch_later();
    for (const auto& [links, at] :
         {std::pair{&lower_, site}, {&lower_, behind}, {&upper_adjoint_, site}, {&upper_, behind}})
      (*links)[a][at].prefetch_later();
    sum.set([&](std::size_t first) SHAKEDOWN_INLINE_LAMBDA {
      auto total = sum.columns(first);
      add_link_times<3>(total, lower_[a][site], field[ahead] * upper_adjoint_[a][site].columns(first));
      add_adjoint_times<3>(total, lower_[a][behind], field[behind] * upper_[a][behind].columns(first));
      return total;
    });
  }

  Rows long_link(std::size_t site, int position) const {
    Rows link;
    link.set([&](std::size_t first) SHAKEDOWN_INLINE_LAMBDA {
      return thin(position)[site] * (thin(position + 1)[site] * thin(position + 2)[site].columns(first));
    });
    return link;
  }

  // Leaves the square brackets of the formula in inner_. `w` is 1 / u0^2.
  void sum_inner_staples(int position, double w) {
    const Rows* u = thin(position);
#pragma omp for schedule(static)
    for (std::size_t site = 0; site < sites_.size(); ++site)
      for (int a = 0; a < 3; ++a) {
        Rows& staples = inner_[a][site];
        staples.prefetch_later();
        mixed_[a][site].prefetch_later();
        staples.mix(0, u[site], 0, u[site]);
        add_staples(staples, a, u, site);
        mixed_[a][site].mix(w * w / 64, u[site], w * w * w / 384, staples);
        inner_[a][site].mix(w / 16, u[site], -w * w / 16, staples);
      }
#pragma omp for schedule(static)
    for (std::size_t site = 0; site < sites_.size(); ++site)
      for (int a = 0; a < 3; ++a) {
        add_staples(inner_[a][site], (a + 1) % 3, mixed_[(a + 2) % 3], site);
        add_staples(inner_[a][site], (a + 2) % 3, mixed_[(a + 1) % 3], site);
      }
  }

  Rows fat_link(std::size_t site, int position, double w) const {
    Rows sum;
    sum.mix(5.0 / 8, thin(position)[site], 6 * w * w / 16, thin(position)[site]);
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
    const Matrix link = make().matrix();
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

void make_links(const GaugeField& gauge, double u0, Precision precision, const Decomposition& decomposition,
                Parity parity, const LinkSink& sink) {
  for (int mu = 0; mu < kDimensions; ++mu)
    if (precision == Precision::single)
      Slice<float>(gauge, decomposition, mu).make_links(u0, parity, sink);
    else
      Slice<double>(gauge, decomposition, mu).make_links(u0, parity, sink);
}

}  // namespace
}  // namespace shakedown::qcd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace shakedown::qcd {

HWY_EXPORT(make_links);

double asqtad_scratch_bytes(Precision precision, const Decomposition& decomposition) {
  using HWY_NAMESPACE::Slice;
  return precision == Precision::single ? Slice<float>::bytes(decomposition) : Slice<double>::bytes(decomposition);
}

void make_asqtad_links(const GaugeField& gauge, double u0, Precision precision, const Decomposition& decomposition,
                       Parity parity, const LinkSink& sink) {
  HWY_DYNAMIC_DISPATCH(make_links)(gauge, u0, precision, decomposition, parity, sink);
}

}  // namespace shakedown::qcd
#endif
