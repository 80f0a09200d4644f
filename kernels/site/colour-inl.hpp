// Colour arithmetic on any number type V that has +, - and *: a SIMD vector, or a GPU thread's scalar. Real and
// imaginary parts are separate numbers, so nothing is shuffled.
//
// The headers in this folder have no guard, namespace or includes. A back end includes them inside the namespace of
// each instruction set, after <array> and kernels/site/inline.hpp.

template <class V>
struct Complex {
  V re;
  V im;
};

template <class V>
using Colours = std::array<Complex<V>, 3>;

// sum += i^Power z
template <int Power, class V>
SHAKEDOWN_INLINE void add_rotated(Complex<V>& sum, const Complex<V>& z) {
  if constexpr (Power % 4 == 0) sum = {sum.re + z.re, sum.im + z.im};
  if constexpr (Power % 4 == 1) sum = {sum.re - z.im, sum.im + z.re};
  if constexpr (Power % 4 == 2) sum = {sum.re - z.re, sum.im - z.im};
  if constexpr (Power % 4 == 3) sum = {sum.re + z.im, sum.im - z.re};
}

// sum += a b, written so that it contracts to four fused multiply-adds.
template <class V>
SHAKEDOWN_INLINE void add_product(Complex<V>& sum, const Complex<V>& a, const Complex<V>& b) {
  sum = {sum.re + a.re * b.re - a.im * b.im, sum.im + a.re * b.im + a.im * b.re};
}

// sum += conj(a) b
template <class V>
SHAKEDOWN_INLINE void add_conjugate_product(Complex<V>& sum, const Complex<V>& a, const Complex<V>& b) {
  sum = {sum.re + a.re * b.re + a.im * b.im, sum.im + a.re * b.im - a.im * b.re};
}

template <class V>
SHAKEDOWN_INLINE Complex<V> row_times(const Colours<V>& row, const Colours<V>& vector) {
  Complex<V> sum{row[0].re * vector[0].re - row[0].im * vector[0].im,
                 row[0].re * vector[0].im + row[0].im * vector[0].re};
  add_product(sum, row[1], vector[1]);
  add_product(sum, row[2], vector[2]);
  return sum;
}

// conj(a x b): the row that completes an SU(3) matrix.
template <class V>
SHAKEDOWN_INLINE Colours<V> third_row(const Colours<V>& a, const Colours<V>& b) {
  Colours<V> row;
  SHAKEDOWN_UNROLL
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    row[i] = {a[j].re * b[k].re - a[j].im * b[k].im - a[k].re * b[j].re + a[k].im * b[j].im,
              a[k].re * b[j].im + a[k].im * b[j].re - a[j].re * b[k].im - a[j].im * b[k].re};
  }
  return row;
}

// Calls use(i, row i) for the rows of a link of which `Rows` are stored; stored(i) reads one.
template <int Rows, class Stored, class Use>
SHAKEDOWN_INLINE void for_each_row(const Stored& stored, const Use& use) {
  const auto first = stored(0);
  use(0, first);
  const auto second = stored(1);
  use(1, second);
  if constexpr (Rows == 3)
    use(2, stored(2));
  else
    use(2, third_row(first, second));
}
