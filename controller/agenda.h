#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "controller/board.h"
#include "controller/damping.h"

namespace wattshed {

/// One round's planning: the board, and what has been decided on it so far.
class Agenda {
 public:
  Agenda(const Situation& situation, Memory& remembered) : board(situation), memory(remembered) {}

  JobMemory& memoryOf(std::size_t job) { return memory.jobs.at(board.job(job).id); }
  std::optional<std::string> hold(std::size_t job, Urgency urgency) {
    return holdReason(board.job(job), memoryOf(job), urgency, board.situation().now);
  }

  /// Whether a step for the job is decided or proposed already.
  bool isSpokenFor(std::size_t job) const {
    const auto has = [&](const auto& list) {
      return std::ranges::find(list, board.job(job).id, &Step::job) != list.end();
    };
    return has(steps) || has(memory.queue) || std::ranges::any_of(memory.proposals, has, &Proposal::steps);
  }

  /// Takes the steps onto the board; or, if they need approval, makes them a proposal and leaves the board as it is.
  void commit(std::vector<Step> decided, bool needsApproval);
  /// Records a verdict about a job, unless one like it has been given since the job last moved.
  void note(std::size_t job, Action action, const Cause& cause, const std::string& verdict);

  Board board;
  Memory& memory;
  std::vector<Step> steps;
  std::vector<Decision> notes;
  /// Whether some job got less room than it should have.
  bool shortOfRoom = false;
};

}  // namespace wattshed
