// Barriers and warp calls, as the intrinsics that `syncOpOf` knows.
#include <llvm/ADT/StringSwitch.h>

#include "kernel/ptx/emitter.h"

namespace warpsafe::ptx {
namespace {

using namespace llvm;

/// Writes `{value, predicate}` to `d|p`, or the value alone to `d`.
void writePair(Emitter& e, Value* pair) {
  const Operand& to = e.operand(0);
  if (to.kind != Operand::Pair) return e.result(e.CreateExtractValue(pair, 0));
  for (const auto [index, part] : enumerate(to.parts)) e.write(part, e.CreateExtractValue(pair, index));
}

void barrier(Emitter& e) {
  const Statement& s = e.statement();
  require(!s.has("cluster"));
  if (s.has("warp")) {
    e.nvvm("bar.warp.sync", {e.word(0)});
    return;
  }
  const bool votes = s.has("red");
  const unsigned end = e.operandCount() - votes;
  SmallVector<Value*> arguments{e.word(votes)};
  const bool counts = end > votes + 1U;
  if (counts) arguments.push_back(e.word(votes + 1));
  if (votes) arguments.push_back(e.predicate(end));
  Value* outcome =
      e.nvvm(Twine("barrier.cta.") + (votes ? "red." : "") + s.oneOf({"sync", "arrive", "and", "or", "popc"}) +
                 (s.opcode == "bar" || s.has("aligned") ? ".aligned" : "") + (counts ? ".count" : ".all"),
             arguments);
  if (votes) e.result(outcome);
}

void shuffle(Emitter& e) {
  const std::string name = ("shfl.sync." + e.statement().oneOf({"idx", "up", "down", "bfly"}) + ".i32").str();
  const SmallVector<Value*> arguments{e.word(4), e.word(1), e.word(2), e.word(3)};
  if (e.operand(0).kind == Operand::Pair) return writePair(e, e.nvvm(name + "p", arguments));
  e.result(e.nvvm(name, arguments));
}

void vote(Emitter& e) {
  e.result(
      e.nvvm("vote." + e.statement().oneOf({"all", "any", "uni", "ballot"}) + ".sync", {e.word(2), e.predicate(1)}));
}

void match(Emitter& e) {
  const std::string width = std::to_string(e.type().bits());
  if (e.statement().has("all")) return writePair(e, e.nvvm("match.all.sync.i" + width + "p", {e.word(2), e.read(1)}));
  e.result(e.nvvm("match.any.sync.i" + width, {e.word(2), e.read(1)}));
}

void reduce(Emitter& e) {
  const StringRef operation = e.statement().oneOf({"add", "min", "max", "and", "or", "xor"});
  const bool isUnsigned = operation.starts_with("m") && !e.type().isSigned;
  e.result(e.nvvm(Twine("redux.sync.") + (isUnsigned ? "u" : "") + operation, {e.read(1), e.word(2)}));
}

}  // namespace

bool emitSync(Emitter& e) {
  const auto emit = StringSwitch<void (*)(Emitter&)>(e.statement().opcode)
                        .Cases({"bar", "barrier"}, barrier)
                        .Case("shfl", shuffle)
                        .Case("vote", vote)
                        .Case("match", match)
                        .Case("redux", reduce)
                        .Case("elect", [](Emitter& e) { writePair(e, e.nvvm("elect.sync", {e.word(1)})); })
                        .Case("activemask", [](Emitter& e) { e.result(e.nvvm("activemask")); })
                        .Case("nanosleep", [](Emitter& e) { e.nvvm("nanosleep", {e.word(0)}); })
                        .Default(nullptr);
  if (!emit) return false;
  e.branchOnGuard();
  emit(e);
  return true;
}

}  // namespace warpsafe::ptx
