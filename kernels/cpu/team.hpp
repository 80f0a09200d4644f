#pragma once

#include <omp.h>

#include <utility>
#include <vector>

#include "kernels/cpu/tables.hpp"
#include "kernels/halo.hpp"
#include "platform/memory.hpp"

namespace shakedown::qcd {

// The threads of a rank, with what they need to sweep the lattice while its halos are exchanged.
template <class T>
class Team {
 public:
  // One thread in one sweep. All threads make the same calls, and the first talks to the other ranks.
  class Worker {
   public:
    explicit Worker(Team& team) : team_(team), share_(*team.job_.half, thread_, team.size()) {}

    const Share& share() const { return share_; }
    const Sweep<T>& sweep() const { return sweep_; }
    const Loops<T>& loops() const { return team_.job_.loops; }

    void run(Loop<T> loop, Range range) {
      Seat& seat = team_.seats_[thread_];
      if (range.begin == range.end) return;
      const double norm = loop(sweep_, range, seat.scratch.template as<T>().data());
      if (sweep_.epilogue.norm) seat.norm += norm;
    }

    // `pack` is null if the outgoing zone is ready.
    void start_exchange(Loop<T> pack, HaloExchange::Way way) {
      if (alone()) return;
      if (pack) {
        run(pack, share_.ghosts);
        meet();
      }
      if (thread_ == 0) team_.halo_.start(sweep_.half->faces, sweep_.outgoing, sweep_.ghosts, way);
    }

    void run_during_exchange(Loop<T> loop, Range range) {
      if (alone()) {
        run(loop, range);
        return;
      }
      constexpr int kPieces = 8;
      for (int piece = 0; piece < kPieces; ++piece) {
        run(loop, range.part(piece, kPieces));
        if (thread_ == 0) team_.halo_.progress();
      }
    }

    void finish_exchange() {
      if (thread_ == 0) team_.halo_.wait();
      meet();
    }

    // Threads depend on each other within a sweep only through the halos.
    void meet() const {
      if (alone()) return;
#pragma omp barrier
    }

   private:
    bool alone() const { return sweep_.half->faces.empty(); }

    Team& team_;
    const Sweep<T>& sweep_ = team_.job_.sweep;
    int thread_ = omp_get_thread_num();
    Share share_;
  };

  Team(HaloExchange& halo, std::size_t block_length) : halo_(halo), seats_(omp_get_max_threads()) {
    for (Seat& seat : seats_) seat.scratch = Pages(block_length * sizeof(T));
  }

  int size() const { return static_cast<int>(seats_.size()); }

  struct Job {
    Sweep<T> sweep;
    const HalfStencil* half = nullptr;  // whose blocks the threads share out
    Loops<T> loops{};
    void (*work)(Worker) = nullptr;

    bool operator==(const Job&) const = default;
  };

  // Returns the squared norm of what the loops stored, added in a fixed order.
  double run(const Job& job) {
    // A line that one core writes and another reads costs 0.1 us, and a small lattice's hop takes only a few us.
    if (job_ != job) job_ = job;
    return run_again();
  }

  double run_again() {
#pragma omp parallel num_threads(size())
    job_.work(Worker(*this));
    double norm = 0;
    if (job_.sweep.epilogue.norm)
      for (Seat& seat : seats_) norm += std::exchange(seat.norm, 0);
    return norm;
  }

 private:
  // Far enough apart that no two threads write to one cache line.
  struct alignas(128) Seat {
    double norm = 0;
    Pages scratch;
  };

  alignas(128) Job job_;
  HaloExchange& halo_;
  std::vector<Seat> seats_;
};

}  // namespace shakedown::qcd
