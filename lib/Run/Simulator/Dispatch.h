//===- Dispatch.h - Schedule the work-items of a launch ---------*- C++ -*-===//

#ifndef KABI_LIB_RUN_SIMULATOR_DISPATCH_H
#define KABI_LIB_RUN_SIMULATOR_DISPATCH_H

#include "AddressMap.h"
#include "Fiber.h"
#include "llvm/ADT/SmallVector.h"

namespace kabi::exec {

struct WorkItem {
  enum State { New, Ready, AtCrossLane, AtBarrier, Done } state;
  Launch::Extent id;
  Fiber *fiber;
  Scratch scratch;
  /// The ranks of the open calls and then, while it waits, of the wait.
  llvm::SmallVector<uint32_t, 4> position;
  /// The number of scratch objects before each open call.
  llvm::SmallVector<size_t, 4> scratchMarks;
  uint32_t waitSite;
  uint64_t barrierSignals, barrierWaits;
  uint64_t offeredValue;
};

/// What the lanes that met at a cross-lane operation offered.
struct Exchange {
  uint64_t activeLanes;
  std::array<uint64_t, 64> values;

  bool isActive(uint64_t lane) const {
    return lane < 64 && (activeLanes >> lane & 1);
  }
};

class Dispatch {
public:
  Dispatch(const Program &program, const Launch &launch,
           llvm::ArrayRef<uint8_t> kernarg, DeviceMemory &memory)
      : program(program), launch(launch),
        addresses(program, launch, kernarg, memory),
        stepsLeft(launch.stepLimit) {}

  llvm::Error run();

  // The rest serves the running work-item, on its fiber.

  /// The dispatch that this thread is running.
  static Dispatch &get();
  WorkItem &getItem() { return *current; }
  unsigned getLane() const {
    return (current - items.data()) % program.waveSize;
  }

  /// Ends the launch.
  [[noreturn]] void fail(uint32_t site, const llvm::Twine &message);
  void takeSteps(uint32_t site, uint64_t count);
  bool hasStackForCall() const;
  /// Waits until every live work-item has signalled this round of the barrier.
  void waitAtBarrier(uint32_t site);
  /// Waits for the other lanes that reach `site` together with this one.
  const Exchange &exchange(uint32_t site, uint64_t value);

  const Program &program;
  const Launch &launch;
  AddressMap addresses;
  Launch::Extent groupId = {};
  /// Smaller than the launch's in a partial group.
  Launch::Extent groupSize = {};

private:
  static void runItems();
  void startGroup();
  llvm::Error runGroup();
  llvm::Error resumeCurrent();
  llvm::MutableArrayRef<WorkItem> getWave(size_t index);
  bool releaseCrossLane();
  llvm::Error releaseBarrier();
  void wait(uint32_t site, WorkItem::State state);
  std::string describe(const WorkItem &item, uint32_t site,
                       const llvm::Twine &message) const;

  std::vector<WorkItem> items;
  WorkItem *current = nullptr;
  /// One for each wave.
  std::vector<Exchange> exchanges;
  std::vector<std::unique_ptr<Fiber>> fibers;
  std::vector<Fiber *> idleFibers;
  uint64_t stepsLeft;
  std::string fault;
};

} // namespace kabi::exec

#endif // KABI_LIB_RUN_SIMULATOR_DISPATCH_H
