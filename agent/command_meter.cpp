#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <thread>

#include "agent/meter.h"
#include "model/text.h"

namespace wattshed {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostOutput = 256;

/// A program in a process group of its own, which does not outlive this object.
class Child {
 public:
  explicit Child(std::vector<std::string> command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw MeterError("cannot make a pipe: " + std::generic_category().message(errno));
    output_ = ends[0];
    const int error = spawn(command, ends[1]);
    close(ends[1]);
    if (error == 0) return;
    close(output_);
    throw MeterError(
        fmt::format("cannot run {}: {}", inQuotes(command.front()), std::generic_category().message(error)));
  }
  ~Child() {
    close(output_);
    kill(-id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// All that it prints; nothing if that is too much, or takes too long.
  std::optional<std::string> output(Instant deadline) const {
    std::string text;
    std::array<char, kMostOutput> buffer{};
    while (text.size() <= kMostOutput && Clock::now() < deadline) {
      pollfd entry{output_, POLLIN, 0};
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
      if (poll(&entry, 1, std::max(0, static_cast<int>(left))) <= 0) continue;
      const ssize_t count = read(output_, buffer.data(), buffer.size());
      if (count <= 0) return text;
      text.append(buffer.data(), static_cast<std::size_t>(count));
    }
    return std::nullopt;
  }

  /// Whether it has ended well by then. It is not reaped, so that its id is still its own when its group is killed.
  bool succeeds(Instant deadline) const {
    siginfo_t info{};
    while (waitid(P_PID, static_cast<id_t>(id_), &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0) {
      if (Clock::now() >= deadline) return false;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return info.si_code == CLD_EXITED && info.si_status == 0;
  }

 private:
  int spawn(std::vector<std::string>& command, int output) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    // Its complaints could hold its credentials.
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    // The signals that the agent blocks or ignores must work as usual for the program.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    std::vector<char*> words;
    words.reserve(command.size() + 1);
    for (std::string& word : command) words.push_back(word.data());
    words.push_back(nullptr);
    const int error = posix_spawnp(&id_, command.front().c_str(), &actions, &attributes, words.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
  }

  pid_t id_ = 0;
  int output_ = -1;
};

class CommandMeter final : public Meter {
 public:
  CommandMeter(std::vector<std::string> command, Seconds timeout) : command_(std::move(command)), timeout_(timeout) {}

  std::optional<double> watts(const Moment& /*now*/) override {
    const Instant deadline = Clock::now() + timeout_;
    const Child child(command_);
    const std::optional<std::string> text = child.output(deadline);
    const bool failed = text && !child.succeeds(deadline);
    const auto number = text ? parseNumber(trimmed(*text)) : std::nullopt;
    if (number && !failed) return number;
    std::string cause = failed ? "failed" : "must print one number, the watts";
    if (Clock::now() >= deadline) cause = "did not end within " + formatDuration(timeout_);
    throw MeterError(inQuotes(command_.front()) + " " + cause);
  }

 private:
  std::vector<std::string> command_;
  Seconds timeout_;
};

}  // namespace

std::unique_ptr<Meter> commandMeter(const std::vector<std::string>& command, Seconds timeout) {
  return std::make_unique<CommandMeter>(command, timeout);
}

}  // namespace wattshed
