// The vector work of a Step on one block, whose hop lies in `scratch`. Included inside the namespace of each
// instruction set, after vector-inl.hpp. `Reals` is the number of real components: 24, or 6 for a staggered field.

constexpr std::size_t kChiralReals = 12;

// chi -= weight T psi, on one chirality.
template <class T>
void subtract_next_slice(const SliceChain<T>& chain, int vectors, T weight, const T* psi, T* chi) {
  const std::ptrdiff_t stride = chain.stride * std::ptrdiff_t{24 * kWidth<T>};
  psi += chain.first * 24 * kWidth<T>;
  chi += chain.first * 24 * kWidth<T>;
  const LaneMove<T> wrap = chain.wrap;
  const Vec<T> factor = splat(weight);
  SHAKEDOWN_UNROLL
  for (std::size_t k = 0; k < kChiralReals; ++k)
    store(load(chi, k) - factor * moved(load(psi + (vectors - 1) * stride, k), wrap), chi, k);
  for (int v = 1; v < vectors; ++v) {
    SHAKEDOWN_UNROLL
    for (std::size_t k = 0; k < kChiralReals; ++k)
      store(load(chi + v * stride, k) - factor * load(psi + (v - 1) * stride, k), chi + v * stride, k);
  }
}

// Replaces chi with the y for which y = chi + kappa T y, on one chirality.
template <class T>
void solve_along_slices(const SliceChain<T>& chain, int vectors, T* chi) {
  const std::ptrdiff_t stride = chain.stride * std::ptrdiff_t{24 * kWidth<T>};
  chi += chain.first * 24 * kWidth<T>;
  const Vec<T> kappa = splat(chain.kappa);
  std::array<Vec<T>, kChiralReals> y;
  const auto each = [&](const auto& update) SHAKEDOWN_INLINE_LAMBDA {
    SHAKEDOWN_UNROLL
    for (std::size_t k = 0; k < kChiralReals; ++k) update(k, y[k]);
  };

  each([&](std::size_t k, Vec<T>& real) { real = load(chi, k); });
  for (int v = 1; v < vectors; ++v)
    each([&](std::size_t k, Vec<T>& real) { real = load(chi + v * stride, k) + kappa * real; });
  for (const LaneMove<T>& move : chain.scan) each([&](std::size_t, Vec<T>& real) { real = real + moved(real, move); });
  each([&](std::size_t k, Vec<T>& real) { store(real, chi + (vectors - 1) * stride, k); });

  if (vectors > 1) each([&](std::size_t, Vec<T>& real) { real = moved(real, chain.wrap); });
  for (int v = 0; v < vectors - 1; ++v)
    each([&](std::size_t k, Vec<T>& real) {
      real = load(chi + v * stride, k) + kappa * real;
      store(real, chi + v * stride, k);
    });
}

// Stores `Count` vectors and adds their squares to `norms`. What is constant is a template argument, so that the loop
// has no branch.
template <std::size_t Count, bool Self, bool Keeps, class T>
SHAKEDOWN_INLINE void combine(const Epilogue<T>& epilogue, T factor, T* hop, std::size_t offset,
                              std::array<Vec<T>, 3>& norms) {
  const Vec<T> scale = splat(factor);
  const Vec<T> self_weight = splat(epilogue.self_weight);
  const Vec<T> keep = splat(epilogue.keep);
  const T* self = Self ? epilogue.self + offset : nullptr;
  T* out = epilogue.out + offset;
  const bool stream = !Keeps && epilogue.stream;
  SHAKEDOWN_UNROLL
  for (std::size_t k = 0; k < Count; ++k) {
    Vec<T> value = load(hop, k);
    if constexpr (Self) value = value + self_weight * load(self, k);
    value = scale * value;
    if constexpr (Keeps) value = value + keep * load(out, k);
    norms[k % 3] = norms[k % 3] + value * value;
    store_or_stream(stream, value, out, k);
    store(value, hop, k);
  }
}

// Returns the squared norm of the block that it stored, and leaves a copy in `scratch`.
template <std::size_t Reals, class T>
HWY_NOINLINE double finish_block(const Epilogue<T>& epilogue, std::uint32_t block, T* scratch) {
  constexpr std::size_t kPart = std::min(Reals, kChiralReals);
  constexpr std::size_t kPartLength = kPart * kWidth<T>;
  const std::size_t parts = epilogue.vectors * Reals / kPart;
  const std::size_t start = block * parts * kPartLength;

  if constexpr (Reals > kChiralReals)
    for (std::size_t chirality = 0; chirality < 2; ++chirality) {
      const std::size_t offset = chirality * kPartLength;
      if (const SliceChain<T>* chain = epilogue.couple[chirality])
        subtract_next_slice(*chain, epilogue.vectors, epilogue.couple_weight, epilogue.self + start + offset,
                            scratch + offset);
      if (const SliceChain<T>* chain = epilogue.invert[chirality])
        solve_along_slices(*chain, epilogue.vectors, scratch + offset);
    }

  std::array<Vec<T>, 3> norms{splat(T{0}), splat(T{0}), splat(T{0})};
  for (std::size_t part = 0; part < parts; ++part) {
    const T scale = epilogue.scale[part % 2];
    T* hop = scratch + part * kPartLength;
    const std::size_t offset = start + part * kPartLength;
    if (epilogue.solution) {
      const Vec<T> alpha = splat(epilogue.alpha);
      const T* direction = epilogue.direction + offset;
      T* solution = epilogue.solution + offset;
      SHAKEDOWN_UNROLL
      for (std::size_t k = 0; k < kPart; ++k) store(load(solution, k) + alpha * load(direction, k), solution, k);
    }
    if (epilogue.self && epilogue.keeps)
      combine<kPart, true, true>(epilogue, scale, hop, offset, norms);
    else if (epilogue.self)
      combine<kPart, true, false>(epilogue, scale, hop, offset, norms);
    else if (epilogue.keeps)
      combine<kPart, false, true>(epilogue, scale, hop, offset, norms);
    else
      combine<kPart, false, false>(epilogue, scale, hop, offset, norms);
  }
  return hn::GetLane(hn::SumOfLanes(Tag<T>(), norms[0] + norms[1] + norms[2]));
}

template <std::size_t Reals, class T>
double sweep_without_hop(const Sweep<T>& sweep, Range blocks, T* scratch) {
  double norm = 0;
  for (std::uint32_t block = blocks.begin; block < blocks.end; ++block) {
    for (std::size_t k = 0; k < sweep.epilogue.vectors * Reals; ++k) store(splat(T{0}), scratch, k);
    norm += finish_block<Reals>(sweep.epilogue, block, scratch);
  }
  if (sweep.epilogue.stream) hwy::FlushStream();
  return norm;
}
