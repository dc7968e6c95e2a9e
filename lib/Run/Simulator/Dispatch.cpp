//===- Dispatch.cpp - Schedule the work-items of a launch -----------------===//

#include "Dispatch.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace kabi::exec;

/// Host stack for recursion, and for the hooks that the deepest frame calls.
static constexpr size_t recursionStack = 512 << 10;
static constexpr size_t hookStack = 128 << 10;

/// The translator reserves this site for the kernel as a whole.
static constexpr uint32_t entrySite = 0;

static thread_local Dispatch *running;

Dispatch &Dispatch::get() { return *running; }

Error Dispatch::run() {
  if (is_contained(launch.gridSize, 0))
    return Error::success();
  SaveAndRestore scope(running, this);
  auto &[x, y, z] = groupId;
  for (z = 0; z < launch.getGroupCount(2); ++z)
    for (y = 0; y < launch.getGroupCount(1); ++y)
      for (x = 0; x < launch.getGroupCount(0); ++x)
        if (Error error = runGroup())
          return error;
  return Error::success();
}

void Dispatch::startGroup() {
  for (unsigned d = 0; d < 3; ++d)
    groupSize[d] =
        std::min(launch.groupSize[d],
                 launch.gridSize[d] - groupId[d] * launch.groupSize[d]);
  auto [width, height, depth] = groupSize;
  items.resize(static_cast<size_t>(width) * height * depth);
  exchanges.resize(divideCeil(items.size(), program.waveSize));
  for (uint32_t index = 0; index < items.size(); ++index) {
    WorkItem &item = items[index];
    item.state = WorkItem::New;
    item.id = {index % width, index / width % height, index / width / height};
    item.scratch.truncate(0);
    item.barrierSignals = item.barrierWaits = 0;
  }
  addresses.resetLds();
}

Error Dispatch::runGroup() {
  startGroup();
  while (true) {
    for (current = items.data(); current <= &items.back(); ++current)
      if (current->state == WorkItem::New || current->state == WorkItem::Ready)
        if (Error error = resumeCurrent())
          return error;
    if (all_of(items, [](auto &item) { return item.state == WorkItem::Done; }))
      return Error::success();
    if (!releaseCrossLane())
      if (Error error = releaseBarrier())
        return error;
  }
}

Error Dispatch::resumeCurrent() {
  if (current->state == WorkItem::New) {
    if (idleFibers.empty()) {
      auto fiber =
          Fiber::create(runItems, program.allFrames + recursionStack +
                                      program.largestFrame + hookStack);
      if (!fiber)
        return fiber.takeError();
      idleFibers.push_back(fibers.emplace_back(std::move(*fiber)).get());
    }
    current->fiber = idleFibers.back();
    idleFibers.pop_back();
  }
  current->fiber->resume();
  return fault.empty() ? Error::success() : createStringError(fault);
}

/// A fiber goes straight on to the next new work-item, so a kernel that never
/// waits needs one stack and two switches for a whole group.
void Dispatch::runItems() {
  Dispatch &self = get();
  Fiber *fiber = self.current->fiber;
  while (true) {
    self.takeSteps(entrySite, 1);
    self.program.entry();
    self.current->state = WorkItem::Done;
    if (self.current != &self.items.back() &&
        self.current[1].state == WorkItem::New) {
      (++self.current)->fiber = fiber;
    } else {
      self.idleFibers.push_back(fiber);
      fiber->suspend();
    }
  }
}

MutableArrayRef<WorkItem> Dispatch::getWave(size_t index) {
  return MutableArrayRef(items)
      .drop_front(index * program.waveSize)
      .take_front(program.waveSize);
}

/// In each wave the lanes that are furthest behind go first, which lets them
/// catch up with the others wherever their paths join.
bool Dispatch::releaseCrossLane() {
  bool released = false;
  for (auto [index, exchange] : enumerate(exchanges)) {
    const WorkItem *hindmost = nullptr;
    for (const WorkItem &item : getWave(index))
      if (item.state == WorkItem::AtCrossLane &&
          (!hindmost || item.position < hindmost->position))
        hindmost = &item;
    if (!hindmost)
      continue;
    released = true;
    exchange.activeLanes = 0;
    for (auto [lane, item] : enumerate(getWave(index))) {
      if (item.state != WorkItem::AtCrossLane ||
          item.waitSite != hindmost->waitSite ||
          item.position != hindmost->position)
        continue;
      item.state = WorkItem::Ready;
      exchange.activeLanes |= uint64_t(1) << lane;
      exchange.values[lane] = item.offeredValue;
    }
  }
  return released;
}

/// As on the hardware, work-items that have ended do not count, and different
/// waves may meet at different barrier instructions.
Error Dispatch::releaseBarrier() {
  auto deadlock = [&](const WorkItem &item, const Twine &reason) {
    return createStringError(
        describe(item, item.waitSite, "barrier deadlock: " + reason));
  };
  const WorkItem *slowest = nullptr;
  for (size_t wave = 0; wave < exchanges.size(); ++wave) {
    const WorkItem *leader = nullptr;
    for (const WorkItem &item : getWave(wave)) {
      if (item.state == WorkItem::Done)
        continue;
      if (!leader)
        leader = &item;
      if (item.position != leader->position)
        return deadlock(item,
                        "other lanes of the wave wait at another barrier");
      if (!slowest || item.barrierSignals < slowest->barrierSignals)
        slowest = &item;
    }
  }
  bool released = false;
  for (WorkItem &item : items) {
    if (item.state == WorkItem::AtBarrier &&
        item.barrierWaits <= slowest->barrierSignals) {
      item.state = WorkItem::Ready;
      released = true;
    }
  }
  return released ? Error::success()
                  : deadlock(*slowest, "it waits without having signalled");
}

void Dispatch::wait(uint32_t site, WorkItem::State state) {
  takeSteps(site, 16);
  WorkItem &item = *current;
  item.state = state;
  item.waitSite = site;
  item.position.push_back(program.sites[site].rank);
  item.fiber->suspend();
  item.position.pop_back();
}

void Dispatch::waitAtBarrier(uint32_t site) {
  ++current->barrierWaits;
  wait(site, WorkItem::AtBarrier);
}

const Exchange &Dispatch::exchange(uint32_t site, uint64_t value) {
  current->offeredValue = value;
  wait(site, WorkItem::AtCrossLane);
  return exchanges[(current - items.data()) / program.waveSize];
}

void Dispatch::takeSteps(uint32_t site, uint64_t count) {
  if (stepsLeft < count)
    fail(site, "the launch exceeded its limit of " + Twine(launch.stepLimit) +
                   " steps");
  stepsLeft -= count;
}

bool Dispatch::hasStackForCall() const {
  return current->fiber->getFreeStack() >= program.largestFrame + hookStack;
}

std::string Dispatch::describe(const WorkItem &item, uint32_t site,
                               const Twine &message) const {
  return formatv(
      "kernel '{0}', group ({1:$[,]}), work-item ({2:$[,]}): {3}; {4}",
      program.name, iterator_range(groupId), iterator_range(item.id),
      message.str(), program.sites[site].location);
}

void Dispatch::fail(uint32_t site, const Twine &message) {
  fault = describe(*current, site, message);
  current->fiber->suspend();
  llvm_unreachable("a work-item was resumed after its fault");
}
