//===- Choose.cpp - Which code objects run on a chip ----------------------===//

#include "kabi/Object/Bundle.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/TargetParser.h"

#include <set>

using namespace llvm;
using namespace kabi::object;

/// Returns the generic processor whose code runs on `processor`, if one does.
static std::string getGenericProcessor(StringRef processor) {
  AMDGPU::IsaVersion isa = AMDGPU::getIsaVersion(processor);
  if (is_contained({"gfx908", "gfx90a"}, processor))
    return "";
  std::string family = "gfx" + std::to_string(isa.Major);
  if (isa.Major == 9 && isa.Minor)
    family += "-4";
  else if (isa.Major == 10 || (isa.Major == 12 && isa.Minor))
    family += "-" + std::to_string(isa.Minor);
  return family + "-generic";
}

/// A feature that either side leaves open agrees with both settings.
static bool agreeInFeatures(StringRef a, StringRef b) {
  return none_of(split(a.split(':').second, ':'), [&](StringRef feature) {
    return !feature.empty() && b.contains(feature.drop_back()) &&
           !b.contains(feature);
  });
}

Expected<std::vector<ChosenObject>>
kabi::object::readCodeObjects(const FoundObjects &found, StringRef chip) {
  StringRef processor = chip.split(':').first;
  std::string generic = getGenericProcessor(processor);
  std::vector<ChosenObject> chosen;
  std::set<std::string> all;
  DenseSet<size_t> unitsWithOwnObject;
  for (auto [index, buffer] : enumerate(found.objects)) {
    Expected<CodeObject> object = readCodeObject(buffer);
    if (!object && found.objects.size() == 1)
      return object.takeError();
    if (!object)
      return createStringError("code object " + Twine(index) + " (" +
                               buffer.getBufferIdentifier() +
                               "): " + toString(object.takeError()));
    all.insert(object->getTargetId().str());
    if (!chip.empty() &&
        (!is_contained({processor, StringRef(generic)}, object->chip) ||
         !agreeInFeatures(chip, object->getTargetId())))
      continue;
    size_t unit = found.firstInBundle.lookup_or(index, index);
    if (object->chip == processor)
      unitsWithOwnObject.insert(unit);
    chosen.push_back({buffer.getBuffer(), unit, std::move(*object)});
  }
  erase_if(chosen, [&](const ChosenObject &each) {
    return each.object.chip != processor &&
           unitsWithOwnObject.contains(each.unit);
  });
  if (chosen.empty())
    return createStringError("no code object is for '" + chip +
                             "'; the file has " + join(all, ", "));
  return chosen;
}
