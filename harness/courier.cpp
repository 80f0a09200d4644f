#include "harness/courier.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "harness/segments.hpp"
#include "platform/files.hpp"
#include "platform/interrupt.hpp"

namespace shakedown {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds kSendEvery(60);
constexpr std::chrono::milliseconds kMoment(200);
constexpr std::chrono::seconds kRetryEvery(1);
constexpr std::chrono::seconds kPatienceOnceInterrupted(5);
constexpr std::size_t kMostLogBytes = 4 << 20;

}  // namespace

struct Courier::Load {
  Load(RunDirectory run, int number, std::string job_name)
      : directory(std::move(run)), job(number), name(std::move(job_name)) {}

  const RunDirectory directory;
  const int job;
  const std::string name;

  std::mutex mutex;
  std::condition_variable changed;
  std::string lines;
  Clock::time_point oldest;  // of the lines
  std::deque<std::string> segments;
  int delivered = 0;
  std::string log;
  bool abandoned = false;

  void seal() {
    if (lines.empty()) return;
    segments.push_back(
        sealed_segment(std::exchange(lines, {}), name, delivered + static_cast<int>(segments.size()) + 1));
    changed.notify_all();
  }

  // Does `write` without the lock, and pauses if it fails.
  static bool attempt(std::unique_lock<std::mutex>& lock, const std::function<void()>& write) {
    lock.unlock();
    bool done = true;
    try {
      write();
    } catch (const std::system_error&) {
      done = false;
      std::this_thread::sleep_for(kRetryEvery);
    }
    lock.lock();
    return done;
  }

  void carry() {
    std::unique_lock lock(mutex);
    while (!abandoned) {
      if (Clock::now() - oldest >= kSendEvery) seal();
      if (!segments.empty()) {
        if (!attempt(lock, [&, text = segments.front()] { write_whole(directory.segment(job, delivered + 1), text); }))
          continue;
        segments.pop_front();
        ++delivered;
      } else if (const std::string text = log; !text.empty()) {
        if (attempt(lock, [&] { Descriptor(directory.log(job), O_WRONLY | O_CREAT | O_APPEND).write_all(text); }))
          log.erase(0, text.size());
      } else {
        changed.notify_all();
        changed.wait_for(lock, kRetryEvery);
      }
    }
  }
};

Courier::Courier(const RunDirectory& directory, int job, const std::string& job_name)
    : load_(std::make_shared<Load>(directory, job, job_name)) {
  std::thread([load = load_] { load->carry(); }).detach();
}

Courier::~Courier() {
  const std::scoped_lock lock(load_->mutex);
  load_->abandoned = true;
}

void Courier::add(const Record& record) {
  const std::scoped_lock lock(load_->mutex);
  if (load_->lines.empty()) load_->oldest = Clock::now();
  load_->lines += record_to_line(record);
}

void Courier::send() {
  const std::scoped_lock lock(load_->mutex);
  load_->seal();
}

void Courier::send_soon() {
  const std::scoped_lock lock(load_->mutex);
  load_->oldest = std::min(load_->oldest, Clock::now() - kSendEvery + kMoment);
}

void Courier::log(std::string_view text) {
  const std::scoped_lock lock(load_->mutex);
  if (load_->log.size() < kMostLogBytes) load_->log += text;
  load_->changed.notify_all();
}

bool Courier::finish(std::chrono::duration<double> patience, const std::filesystem::path& refuge) {
  std::unique_lock lock(load_->mutex);
  load_->seal();
  auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(patience);
  while ((!load_->segments.empty() || !load_->log.empty()) && Clock::now() < deadline) {
    if (interrupted()) deadline = std::min(deadline, Clock::now() + kPatienceOnceInterrupted);
    load_->changed.wait_for(lock, std::chrono::milliseconds(100));
  }
  if (load_->segments.empty()) return true;
  std::filesystem::create_directories(refuge);
  for (int number = load_->delivered; const std::string& text : load_->segments)
    write_whole(refuge / load_->directory.segment(load_->job, ++number).filename(), text);
  write_whole(refuge / "job.log", load_->log);
  return false;
}

}  // namespace shakedown
