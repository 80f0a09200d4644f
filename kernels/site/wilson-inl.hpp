// The Wilson hop at one site, without its factor -1/2: the sum over hops of (1 -+ gamma_mu) U psi.
// 1 -+ gamma_mu has rank two, so only the upper two spins are multiplied by the link; the lower two follow from them.

template <class V>
using HalfSpinor = std::array<Colours<V>, 2>;
template <class V>
using FullSpinor = std::array<Colours<V>, 4>;

// Row `spin` of gamma_mu has one entry, in column partner_spin().
constexpr int partner_spin(int hop, int spin) { return hop / 2 < 2 ? 3 - spin : spin ^ 2; }

// That entry as a power of i, negated for a forward hop.
constexpr int gamma_power(int hop, int spin) {
  constexpr std::array<std::array<int, 4>, 4> kPowers{{{1, 1, 3, 3}, {2, 0, 0, 2}, {1, 3, 3, 1}, {0, 0, 0, 0}}};
  return kPowers[hop / 2][spin] + (hop % 2 == 0 ? 2 : 0);
}

// The upper spins of (1 -+ gamma_mu) psi, where psi(spin) reads the colours of one spin.
template <int Hop, class Psi>
SHAKEDOWN_INLINE auto project(const Psi& psi) {
  std::array half{psi(0), psi(1)};
  const std::array partners{psi(partner_spin(Hop, 0)), psi(partner_spin(Hop, 1))};
  SHAKEDOWN_UNROLL
  for (int colour = 0; colour < 3; ++colour) {
    add_rotated<gamma_power(Hop, 0)>(half[0][colour], partners[0][colour]);
    add_rotated<gamma_power(Hop, 1)>(half[1][colour], partners[1][colour]);
  }
  return half;
}

template <int Hop, int Spin, class V>
SHAKEDOWN_INLINE void reconstruct(FullSpinor<V>& sum, int colour, const Complex<V>& z) {
  constexpr int kPartner = partner_spin(Hop, Spin);
  add_rotated<0>(sum[Spin][colour], z);
  add_rotated<gamma_power(Hop, kPartner)>(sum[kPartner][colour], z);
}

// `site` gives half_spinor<Hop>(), projected and with its boundary sign, and link<Hop>(), a reader of its kRows rows.
template <int Hop = 0, class V, class Site>
SHAKEDOWN_INLINE void add_wilson_hops(FullSpinor<V>& sum, const Site& site) {
  const HalfSpinor<V> half = site.template half_spinor<Hop>();
  for_each_row<Site::kRows>(site.template link<Hop>(), [&](int colour, const Colours<V>& row) SHAKEDOWN_INLINE_LAMBDA {
    reconstruct<Hop, 0>(sum, colour, row_times(row, half[0]));
    reconstruct<Hop, 1>(sum, colour, row_times(row, half[1]));
  });
  if constexpr (Hop < 7) add_wilson_hops<Hop + 1>(sum, site);
}
