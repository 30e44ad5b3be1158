#include "repair/diagnosis.h"

#include <llvm/Support/BuryPointer.h>

#include "frontend/compile.h"
#include "frontend/worker.h"
#include "repair/syntax/read_tree.h"
#include "report/fields.h"
#include "report/summary.h"

namespace warpsafe::repair {

WARPSAFE_FIELDS(Edit, file, begin, end, text)
WARPSAFE_FIELDS(Proposal, summary, edits, probe, needsProof)
WARPSAFE_FIELDS(Fault, rule, cause, kernel, signature, refusal, choices, functions, proposals)
WARPSAFE_FIELDS(Diagnosis, faults, undecided)

namespace {

Fault faultOf(const Finding& finding, const Scene& scene) {
  Fault fault{.rule = finding.rule, .cause = finding.cause, .signature = finding.message};
  for (const Node* node : scene.labelled) {
    if (fault.kernel.empty() && node->function->isKernel) fault.kernel = node->function->name;
    fault.signature += "\n" + textOf(node->condition ? *node->condition : *node);
  }
  if (scene.paths.empty()) return fault;
  for (const Node* node : nodesRunBy(*scene.outermost().body)) fault.functions.insert(node->function->name);
  return fault;
}

WorkResult examine(const Unit& unit, const Options& options) {
  Tree tree;
  llvm::Expected<DeviceCode> code =
      compileDevice(unit, [&](const Compiled& compiled) { readTree(compiled, unit, tree); });
  if (!code) return code.takeError();
  Report report = options.check(*code, unit);
  report.merge({.sites = std::move(code->defaultVerdicts)});
  llvm::BuryPointer(std::make_unique<DeviceCode>(std::move(*code)));  // The worker is about to exit.

  Diagnosis diagnosis;
  for (const auto& [site, verdict] : undecidedSites(report)) ++diagnosis.undecided[{site.kind, verdict->function}];
  const std::map<Site, Verdict> sites = report.sites;
  if (options.sift) options.sift(report, unit.overlay);
  std::vector<const Finding*> findings = shownFindings(report, /*notes=*/false);
  std::ranges::sort(findings, {},
                    [](const Finding* each) { return std::tie(each->rule, each->primary.at, each->cause); });
  for (const auto& [site, verdict] : sites)
    if (!findings.empty() && site.kind != SiteKind::SharedBuffer)
      tree.markSync(site.at, site.kind == SiteKind::Barrier ? Sync::Block : Sync::Warp);
  std::set<std::string> kernels;
  for (const Finding* finding : findings) {
    Refusal refusal;
    const Scene scene(tree, *finding, refusal);
    Fault& fault = diagnosis.faults.emplace_back(faultOf(*finding, scene));
    if (kernels.insert(fault.kernel).second) fault.proposals = proposalsFor(tree, *finding, refusal);
    fault.refusal = refusal.reason;
    fault.choices = choicesFor(scene);
  }
  return archive::bytesOf(diagnosis);
}

}  // namespace

llvm::Expected<Diagnosis> diagnose(const Unit& unit, const Options& options) {
  const std::vector<std::string> architectures = unit.flags.architecturesOrDefault();
  const auto work = [&](size_t index) {
    Unit one = unit;
    one.architecture = architectures[index];
    return examine(one, options);
  };
  Diagnosis all;
  std::string failure;
  runWorkers(architectures.size(), 1, work, [&](size_t, WorkResult result) {
    Diagnosis one;
    if (!result) {
      failure = toString(result.takeError());
    } else if (llvm::StringRef bytes = *result; !archive::read(bytes, one)) {
      failure = "the diagnosis is damaged";
    }
    all.faults += one.faults;
    for (const auto& [where, count] : one.undecided) all.undecided[where] += count;
  });
  if (!failure.empty()) return llvm::createStringError(failure);
  return all;
}

bool compilesForHost(Unit unit) {
  unit.side = Side::Host;
  unit.architecture = unit.flags.architecturesOrDefault().front();
  const auto work = [&](size_t) -> WorkResult {
    auto& context = *new llvm::LLVMContext;
    llvm::BuryPointer(&context);  // The worker is about to exit.
    if (llvm::Error error = compile(unit, context, [](const Compiled&) {})) return error;
    return "";
  };
  bool compiles = false;
  runWorkers(1, 1, work, [&](size_t, WorkResult result) { compiles = !llvm::errorToBool(result.takeError()); });
  return compiles;
}

}  // namespace warpsafe::repair
