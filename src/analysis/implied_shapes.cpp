#include "analysis/implied_shapes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>
#include <set>

namespace warpsafe {
namespace {

using llvm::Instruction;
using llvm::Value;
using namespace llvm::PatternMatch;

/// The plain numbers among the template arguments of `cub::BlockReduce<float, 256, (Algorithm)2, 1, 1>` and its kin.
llvm::SmallVector<unsigned> numbersOfCubType(const llvm::Function& method) {
  const std::string name = llvm::demangle(method.getName());
  const size_t start = name.find("::Block");
  llvm::SmallVector<unsigned> numbers;
  if (start == std::string::npos || !llvm::StringRef(name).take_front(start).contains("cub")) return numbers;
  int depth = 0;
  for (llvm::StringRef rest = llvm::StringRef(name).drop_front(start); !rest.empty(); rest = rest.drop_front()) {
    depth += (rest.front() == '<') - (rest.front() == '>');
    if (rest.front() == '>' && depth == 0) break;
    llvm::StringRef argument = rest.drop_front().ltrim();
    if (unsigned number = 0;
        depth == 1 && (rest.front() == '<' || rest.front() == ',') && !argument.consumeInteger(10, number))
      numbers.push_back(number);
  }
  return numbers;
}

/// An index as a sum of multiples of the thread's indices, and the rest.
struct LinearIndex {
  std::array<int64_t, 3> ofThread{};
  std::array<int64_t, 3> ofBlock{};      ///< Multiples of `blockIdx`.
  std::array<int64_t, 3> ofBlockSize{};  ///< Multiples of `blockDim`.
  bool spansRows = false;                ///< It has `threadIdx.y * blockDim.x`.
  int64_t constant = 0;
  bool hasRest = false;
  llvm::SmallVector<unsigned, 1> steps;  ///< By which the loop counters among the rest move it.
};

/// What the kernel says about one size of its block.
struct Clues {
  std::optional<unsigned> extent;  ///< The least number of slots that a tile has for its threads.
  bool isLoose = false;            ///< Some tile has room for more than one slot to a thread.
  std::set<unsigned> hints;        ///< Sizes that its arithmetic steps by.
  std::optional<unsigned> stride;  ///< Of a loop in which each thread takes every so-manyth element.

  void addTile(int64_t slots) {
    if (slots > 0) extent = std::min<int64_t>(extent.value_or(UINT32_MAX), slots);
  }

  /// With a single zero if nothing is known.
  std::vector<unsigned> candidates(bool isRowOfWarps) const {
    const unsigned most = extent.value_or(0);
    if (!extent) return {stride.value_or(0)};
    const bool isRound = std::has_single_bit(most) || most % kWarpSize == 0;
    if (isRound && !isLoose && !stride) return {most};
    std::set<unsigned, std::greater<>> sizes{most, std::bit_floor(most)};
    if (isRowOfWarps && most > kWarpSize) sizes.insert(most / kWarpSize * kWarpSize);
    for (const unsigned hint : hints)
      if (hint < most) sizes.insert(hint);
    return {sizes.begin(), sizes.end()};
  }
};

class ClueFinder {
 public:
  explicit ClueFinder(const KernelModel& model) : model_(model) {
    for (const llvm::BasicBlock* block : model.flow.blocks()) {
      for (const Instruction& instruction : *block) {
        if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) readLoop(*phi);
        if (instruction.getOpcode() == Instruction::Add) readGlobalIndex(instruction);
        if (llvm::isa<llvm::GetElementPtrInst>(instruction) &&
            model.objects.onlyPointsTo(&instruction, Objects::Space::Shared))
          readSubscripts(instruction);
      }
    }
  }

  std::array<Clues, 3> axes;
  Clues threads;

 private:
  std::optional<unsigned> constantStep(const llvm::PHINode& phi) const {
    if (!model_.flow.isHeader(phi.getParent())) return std::nullopt;
    const Value* next = phi.getIncomingValueForBlock(model_.flow.loopOf(phi.getParent())->getLoopLatch());
    uint64_t step = 0;
    const bool isStepped = match(next, m_c_Add(m_Specific(&phi), m_ConstantInt(step)));
    return isStepped && step > 1 && step <= kMaxThreads ? std::optional<unsigned>(step) : std::nullopt;
  }

  void decompose(const Value* value, int64_t factor, LinearIndex& sum, unsigned depth = 0) const {
    constexpr unsigned kMaxDepth = 8;
    const Value *left = nullptr, *right = nullptr;
    const llvm::APInt* number = nullptr;
    const auto add = [&](const Value* part, int64_t times) { decompose(part, factor * times, sum, depth + 1); };
    const auto* size = llvm::find_if(kAxes, [&](unsigned axis) { return model_.instance.block(axis) == value; });
    if (const std::optional<unsigned> axis = threadIndexAxis(*value)) {
      sum.ofThread[*axis] += factor;
    } else if (const std::optional<unsigned> axis = blockIndexAxis(*value)) {
      sum.ofBlock[*axis] += factor;
    } else if (match(value, m_APInt(number))) {
      sum.constant += factor * number->getSExtValue();
    } else if (size != kAxes.end()) {
      sum.ofBlockSize[*size] += factor;
    } else if (depth == kMaxDepth || std::abs(factor) > INT32_MAX) {
      sum.hasRest = true;
    } else if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(left)), m_Trunc(m_Value(left))))) {
      add(left, 1);
    } else if (match(value, m_CombineOr(m_Add(m_Value(left), m_Value(right)), m_Sub(m_Value(left), m_Value(right))))) {
      add(left, 1);
      add(right, llvm::Operator::getOpcode(value) == Instruction::Add ? 1 : -1);
    } else if (match(value, m_c_Mul(m_Value(left), m_APInt(number))) && number->isSignedIntN(32)) {
      add(left, number->getSExtValue());
    } else if (match(value, m_c_Mul(m_Specific(model_.instance.block(0)), m_Value(left))) && threadIndexAxis(*left)) {
      sum.spansRows = true;
    } else {
      sum.hasRest = true;
      const auto* counter = llvm::dyn_cast<llvm::PHINode>(value);
      if (!counter || !model_.flow.isHeader(counter->getParent())) return;
      const int64_t step = factor * constantStep(*counter).value_or(1);
      if (step > 1 && step <= kMaxThreads) sum.steps.push_back(step);
    }
  }

  LinearIndex decompose(const Value* value) const {
    LinearIndex sum;
    decompose(value, 1, sum);
    return sum;
  }

  /// Code under `if (threadIdx.x < 32)` says nothing about the other threads.
  bool isForSomeThreads(const Value* index, const llvm::BasicBlock* block) const {
    return model_.indexSources->of(index, block).hasFixedThreadLimit;
  }

  static llvm::SmallVector<unsigned, 3> axesOf(const LinearIndex& index) {
    return llvm::filter_to_vector<3>(kAxes, [&](unsigned axis) { return index.ofThread[axis] != 0; });
  }

  /// As in `for (int i = threadIdx.x; i < n; i += 256)`.
  void readLoop(const llvm::PHINode& phi) {
    const std::optional<unsigned> step = constantStep(phi);
    if (!step) return;
    const llvm::BasicBlock* preheader = model_.flow.loopOf(phi.getParent())->getLoopPreheader();
    const Value* start = phi.getIncomingValueForBlock(preheader);
    const LinearIndex first = decompose(start);
    const auto used = axesOf(first);
    if (used.size() != 1 || first.ofThread[used[0]] != 1 || isForSomeThreads(start, preheader)) return;
    Clues& clues = first.spansRows ? threads : axes[used[0]];
    clues.hints.insert(*step);
    clues.stride = std::min(clues.stride.value_or(*step), *step);
  }

  /// As in `blockIdx.x * 256 + threadIdx.x`.
  void readGlobalIndex(const Instruction& sum) {
    const LinearIndex index = decompose(&sum);
    for (const unsigned axis : axesOf(index))
      if (index.ofThread[axis] == 1 && index.ofBlock[axis] > 1) axes[axis].hints.insert(index.ofBlock[axis]);
  }

  void readSubscripts(const Instruction& subscripts) {
    const llvm::Type* outer = nullptr;
    for (auto step = llvm::gep_type_begin(subscripts); step != llvm::gep_type_end(subscripts); ++step) {
      if (outer && outer->isArrayTy())
        readSubscript(step.getOperand(), outer->getArrayNumElements(), subscripts.getParent());
      outer = step.getIndexedType();
    }
  }

  void readSubscript(const Value* value, int64_t length, const llvm::BasicBlock* block) {
    const LinearIndex index = decompose(value);
    const auto used = axesOf(index);
    const auto isPositive = [&](unsigned axis) { return index.ofThread[axis] > 0; };
    if (used.empty() || !llvm::all_of(used, isPositive) || isForSomeThreads(value, block)) return;
    // In `s[y * 16 + x]`, each axis has the slots up to the next one's factor.
    for (const unsigned axis : used) {
      int64_t slots = length;
      for (const unsigned other : used)
        if (index.ofThread[other] > index.ofThread[axis]) slots = std::min(slots, index.ofThread[other]);
      Clues& clues = index.spansRows ? threads : axes[axis];
      const int64_t perThread = index.ofThread[axis] + std::max<int64_t>(index.ofBlockSize[axis], 0);
      clues.addTile(slots / perThread);
      clues.isLoose |= index.hasRest || index.constant >= perThread;
      if (index.constant >= perThread && index.constant < slots)
        clues.hints.insert((slots - index.constant) / perThread);
      clues.hints.insert(index.steps.begin(), index.steps.end());
    }
  }

  static constexpr std::array<unsigned, 3> kAxes{0, 1, 2};

  const KernelModel& model_;
};

}  // namespace

std::optional<Shape> shapeOfCubTypes(const llvm::Function& kernel) {
  llvm::SetVector<const llvm::Function*> callees;
  callees.insert(&kernel);
  for (size_t index = 0; index < callees.size(); ++index) {
    if (callees[index]->getName().starts_with("_ZN3cub")) {
      // The first number is the size in x, and the last two those in y and z. Older versions add a 0.
      llvm::SmallVector<unsigned> numbers = numbersOfCubType(*callees[index]);
      if (!numbers.empty() && numbers.back() == 0) numbers.pop_back();
      if (numbers.size() >= 3) return Shape{numbers.front(), numbers.end()[-2], numbers.back()};
      continue;
    }
    for (const Instruction& instruction : instructions(*callees[index]))
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && call->getCalledFunction())
        callees.insert(call->getCalledFunction());
  }
  return std::nullopt;
}

ShapeClues shapeCluesIn(const llvm::Function& kernel, const KernelModel& model) {
  constexpr size_t kMaxShapes = 6;
  const ClueFinder clues(model);
  const bool isLine = model.blockSize(1).isConstant() && model.blockSize(2).isConstant();
  const unsigned most = launchBound(kernel);
  std::vector<ImpliedShape> shapes;
  for (const unsigned threads : clues.threads.candidates(true))
    for (const unsigned x : clues.axes[0].candidates(isLine))
      for (const unsigned y : clues.axes[1].candidates(false))
        for (const unsigned z : clues.axes[2].candidates(false)) shapes.push_back({{x, y, z}, threads});
  const auto threadsOf = [](const ImpliedShape& shape) {
    uint64_t product = 1;
    for (const unsigned size : shape.sizes) product *= std::max(size, 1U);
    return std::max<uint64_t>(product, shape.threads);
  };
  // A tile may be larger than any block, and then says nothing.
  std::erase_if(shapes, [&](const ImpliedShape& each) { return each == ImpliedShape() || threadsOf(each) > most; });
  if (hasLaunchBound(kernel)) {
    if (shapes.empty()) shapes.emplace_back();
    for (ImpliedShape& shape : shapes)
      if (shape.threads == 0 && most % threadsOf(shape) == 0) shape.threads = most;
  }
  std::ranges::sort(shapes, {}, [&](const ImpliedShape& shape) {
    const bool isRound = shape.sizes[0] % kWarpSize == 0 || std::has_single_bit(shape.sizes[0]);
    return std::tuple(threadsOf(shape) % kWarpSize != 0, !isRound, kMaxThreads - threadsOf(shape), shape);
  });
  shapes.resize(std::min(shapes.size(), kMaxShapes));
  const auto isShared = [&](unsigned object) { return model.objects[object].space == Objects::Space::Shared; };
  const auto readsSize = [](const Instruction& each) {
    return match(&each, m_Intrinsic<llvm::Intrinsic::nvvm_read_ptx_sreg_ntid_x>());
  };
  return {std::move(shapes), isLine && llvm::any_of(llvm::seq(model.objects.size()), isShared),
          !isLine && llvm::any_of(model.syncOps, [](const SyncOp& op) { return op.isWarpCall(); }),
          llvm::any_of(instructions(kernel), readsSize)};
}

}  // namespace warpsafe
