#pragma once

#include <array>
#include <cmath>
#include <complex>

// Plain colour matrices, for gauge files, set-up and the reference. The tuned arithmetic is in kernels/site/.
namespace shakedown::qcd {

using MatrixRow = std::array<std::complex<double>, 3>;
using Matrix = std::array<MatrixRow, 3>;

inline constexpr Matrix kIdentity{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

inline Matrix adjoint(const Matrix& a) {
  Matrix result;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) result[i][j] = std::conj(a[j][i]);
  return result;
}

inline Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product;
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) product[i][j] = a[i][0] * b[0][j] + a[i][1] * b[1][j] + a[i][2] * b[2][j];
  return product;
}

inline void add_scaled(Matrix& sum, double factor, const Matrix& a) {
  for (int i = 0; i < 3; ++i)
    for (int j = 0; j < 3; ++j) sum[i][j] += factor * a[i][j];
}

inline double squared(std::complex<double> z) { return z.real() * z.real() + z.imag() * z.imag(); }

// With the third row that follows from the first two in SU(3).
inline Matrix completed(Matrix u) {
  u[2] = {std::conj(u[0][1] * u[1][2] - u[0][2] * u[1][1]), std::conj(u[0][2] * u[1][0] - u[0][0] * u[1][2]),
          std::conj(u[0][0] * u[1][1] - u[0][1] * u[1][0])};
  return u;
}

// The SU(3) matrix that Gram-Schmidt makes of the first two rows.
inline Matrix reunitarised(Matrix u) {
  const auto norm = [](const MatrixRow& row) { return squared(row[0]) + squared(row[1]) + squared(row[2]); };
  // Scaling comes last, so that the two square roots need not wait for each other.
  const double first = norm(u[0]);
  const auto overlap = std::conj(u[0][0]) * u[1][0] + std::conj(u[0][1]) * u[1][1] + std::conj(u[0][2]) * u[1][2];
  for (int j = 0; j < 3; ++j) u[1][j] = first * u[1][j] - overlap * u[0][j];
  const std::array factors{1 / std::sqrt(first), 1 / std::sqrt(norm(u[1]))};
  for (int i = 0; i < 2; ++i)
    for (auto& entry : u[i]) entry *= factors[i];
  return completed(u);
}

}  // namespace shakedown::qcd
