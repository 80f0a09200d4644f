// One hop of a staggered operator, along a link of which `Rows` rows are stored; stored(i) reads one.

// sum += U psi
template <int Rows, class V, class Stored>
SHAKEDOWN_INLINE void add_link_times(Colours<V>& sum, const Stored& stored, const Colours<V>& psi) {
  for_each_row<Rows>(stored, [&](int colour, const Colours<V>& row)
                                 SHAKEDOWN_INLINE_LAMBDA { add_rotated<0>(sum[colour], row_times(row, psi)); });
}

// sum += U^+ psi
template <int Rows, class V, class Stored>
SHAKEDOWN_INLINE void add_adjoint_times(Colours<V>& sum, const Stored& stored, const Colours<V>& psi) {
  for_each_row<Rows>(stored, [&](int i, const Colours<V>& row) SHAKEDOWN_INLINE_LAMBDA {
    SHAKEDOWN_UNROLL
    for (int colour = 0; colour < 3; ++colour) add_conjugate_product(sum[colour], row[colour], psi[i]);
  });
}
