//===- Hooks.cpp - Hooks for control, memory and the grid -----------------===//

#include "Hooks.h"

#include "Dispatch.h"

#include <cstring>

using namespace llvm;
using namespace kabi::exec;

void hooks::failIf(uint64_t site, uint64_t condition) {
  Dispatch &dispatch = Dispatch::get();
  if (condition)
    dispatch.fail(site, dispatch.program.sites[site].message);
}

void hooks::step(uint64_t site) { Dispatch::get().takeSteps(site, 1); }

void hooks::enterCall(uint64_t site) {
  Dispatch &dispatch = Dispatch::get();
  step(site);
  if (!dispatch.hasStackForCall())
    dispatch.fail(site, "stack overflow: the recursion is too deep");
  WorkItem &item = dispatch.getItem();
  item.position.push_back(dispatch.program.sites[site].rank);
  item.scratchMarks.push_back(item.scratch.getObjectCount());
}

void hooks::leaveCall() {
  WorkItem &item = Dispatch::get().getItem();
  item.position.pop_back();
  item.scratch.truncate(item.scratchMarks.pop_back_val());
}

uint8_t *hooks::access(uint64_t site, uint64_t address, uint64_t size) {
  Dispatch &dispatch = Dispatch::get();
  uint8_t *host = dispatch.addresses.resolve(
      dispatch.program.sites[site], address, size, dispatch.getItem().scratch);
  if (!host)
    dispatch.fail(site, dispatch.addresses.getProblem());
  return host;
}

uint8_t *hooks::accessIf(uint64_t site, uint64_t address, uint64_t size,
                         uint64_t inRange) {
  static thread_local std::vector<uint8_t> nowhere;
  if (inRange)
    return access(site, address, size);
  nowhere.assign(size, 0);
  return nowhere.data();
}

void hooks::copy(uint64_t toSite, uint64_t to, uint64_t fromSite, uint64_t from,
                 uint64_t size) {
  if (size == 0)
    return;
  const uint8_t *source = access(fromSite, from, size);
  std::memmove(access(toSite, to, size), source, size);
}

void hooks::fill(uint64_t site, uint64_t to, uint64_t byte, uint64_t size) {
  if (size != 0)
    std::memset(access(site, to, size), static_cast<int>(byte), size);
}

uint64_t hooks::allocate(uint64_t site, uint64_t count, uint64_t elementSize) {
  Dispatch &dispatch = Dispatch::get();
  std::optional<uint32_t> address = dispatch.getItem().scratch.allocate(
      SaturatingMultiply(count, elementSize),
      dispatch.program.sites[site].alignment);
  if (!address)
    dispatch.fail(site, "stack overflow: scratch exceeds the limit of " +
                            Twine(maxScratchSize) + " bytes");
  return *address;
}

uint64_t hooks::saveStack() {
  return Dispatch::get().getItem().scratch.getObjectCount();
}

void hooks::restoreStack(uint64_t mark) {
  Dispatch::get().getItem().scratch.truncate(std::min(mark, saveStack()));
}

uint64_t hooks::queryGrid(uint64_t query, uint64_t dimension) {
  Dispatch &dispatch = Dispatch::get();
  const Launch &launch = dispatch.launch;
  const Launch::Extent &localId = dispatch.getItem().id;
  auto gridId = [&](unsigned d) {
    return uint64_t(dispatch.groupId[d]) * launch.groupSize[d] + localId[d];
  };
  // OpenCL defines the answers past the third dimension.
  bool valid = dimension < 3;
  switch (static_cast<GridQuery>(query)) {
  case GridQuery::LocalId:
    return valid ? localId[dimension] : 0;
  case GridQuery::GroupId:
    return valid ? dispatch.groupId[dimension] : 0;
  case GridQuery::GlobalId:
    return valid ? gridId(dimension) + launch.globalOffset[dimension] : 0;
  case GridQuery::LocalSize:
    return valid ? dispatch.groupSize[dimension] : 1;
  case GridQuery::EnqueuedLocalSize:
    return valid ? launch.groupSize[dimension] : 1;
  case GridQuery::GlobalSize:
    return valid ? launch.gridSize[dimension] : 1;
  case GridQuery::GroupCount:
    return valid ? launch.getGroupCount(dimension) : 1;
  case GridQuery::GlobalOffset:
    return valid ? launch.globalOffset[dimension] : 0;
  case GridQuery::Dimensions:
    return launch.dimensions;
  case GridQuery::LocalLinearId:
    return (localId[2] * launch.groupSize[1] + localId[1]) *
               launch.groupSize[0] +
           localId[0];
  case GridQuery::GlobalLinearId:
    return (gridId(2) * launch.gridSize[1] + gridId(1)) * launch.gridSize[0] +
           gridId(0);
  }
  llvm_unreachable("unknown grid query");
}

void hooks::signalBarrier() { ++Dispatch::get().getItem().barrierSignals; }

void hooks::waitAtBarrier(uint64_t site) {
  Dispatch::get().waitAtBarrier(site);
}
