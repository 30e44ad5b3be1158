#include "repair/trials.h"

namespace warpsafe::repair {
namespace {

size_t countComments(llvm::StringRef text) { return text.count("//") + text.count("/*"); }

}  // namespace

std::optional<Overlay> applied(Overlay overlay, const Edits& edits) {
  std::map<std::string, Edits> byFile;
  for (const Edit& edit : edits) byFile[edit.file].push_back(edit);
  for (auto& [path, own] : byFile) {
    const std::optional<std::string> text = textOf(path, overlay);
    std::ranges::sort(own, {}, [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
    const auto collide = [](const Edit& a, const Edit& b) { return a.end > b.begin; };
    if (!text || own.back().end > text->size() || std::ranges::adjacent_find(own, collide) != own.end())
      return std::nullopt;
    overlay[path] = edited({path, *text}, 0, text->size(), own);
    if (countComments(overlay[path]) < countComments(*text)) return std::nullopt;
  }
  return overlay;
}

bool decidesAsMuch(const Diagnosis& after, const Diagnosis& before) {
  return llvm::all_of(after.undecided, [&](const auto& each) {
    const auto old = before.undecided.find(each.first);
    return old != before.undecided.end() && each.second <= old->second;
  });
}

bool provesBuffers(const Diagnosis& diagnosis, const std::set<std::string>& functions) {
  return llvm::none_of(functions, [&](const std::string& function) {
    return diagnosis.undecided.contains({SiteKind::SharedBuffer, function});
  });
}

bool isNew(const Fault& fault, const Diagnosis& after, const Diagnosis& before) {
  const auto isLike = [&](const Fault& other) { return other.kernel == fault.kernel && other.rule == fault.rule; };
  return llvm::count_if(after.faults, isLike) > llvm::count_if(before.faults, isLike);
}

std::optional<Diagnosis> Trials::run(Unit unit, const Overlay& overlay) const {
  unit.overlay = overlay;
  return llvm::expectedToOptional(diagnose(unit, options_));
}

std::string Trials::objectionTo(const State& state, const State& start) {
  if (!decidesAsMuch(state.diagnosis, start.diagnosis) || !provesBuffers(state.diagnosis, state.toProve))
    return "the rewritten kernel could not be proved";
  std::vector<std::string> changed;
  for (const auto& [path, text] : state.overlay)
    if (textOf(path, start.overlay) != text) changed.push_back(path);
  if (options_.isExcluded && llvm::any_of(changed, options_.isExcluded))
    return "the repair would change a file that is excluded";
  if (!hostStillCompiles(unit_, state, start)) return "the rewritten file does not compile for the host";
  for (const auto& [other, sources] : options_.units) {
    CompileFlags flags = other->flags;
    if (!options_.accumulates) flags.architectures = unit_.flags.architectures;
    const bool isAffected = llvm::any_of(changed, [&](const std::string& path) { return sources->contains(path); });
    if (isAffected && (other->path != unit_.path || flags != unit_.flags) && !holdsFor(*other, state, start))
      return "the change to a header does not hold for every file that was checked";
  }
  return "";
}

bool Trials::hostStillCompiles(Unit unit, const State& state, const State& start) const {
  if (!options_.compilesHost) return true;
  unit.overlay = state.overlay;
  if (compilesForHost(unit)) return true;
  unit.overlay = start.overlay;
  return !compilesForHost(unit);
}

bool Trials::holdsFor(const Unit& other, const State& state, const State& start) {
  if (!options_.accumulates && left == 0) return false;
  left -= !options_.accumulates;
  const std::optional<Diagnosis> before = run(other, start.overlay), after = run(other, state.overlay);
  if (!before) return true;
  return after && decidesAsMuch(*after, *before) && hostStillCompiles(other, state, start) &&
         llvm::none_of(after->faults, [&](const Fault& fault) { return isNew(fault, *after, *before); });
}

}  // namespace warpsafe::repair
