#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/raw_ostream.h>

#include <cstring>

namespace {

/// A kernel's `printf` packs its arguments, each at its natural alignment.
struct Arguments {
  const char* bytes;
  size_t offset = 0;
  int count = 0;

  template <class T>
  T next() {
    T value{};
    offset = llvm::alignTo(offset, sizeof(T)) + sizeof(T);
    if (bytes) std::memcpy(static_cast<void*>(&value), bytes + offset - sizeof(T), sizeof(T));
    ++count;
    return value;
  }
};

/// Prints the conversion at the front of `format`, which follows a percent sign.
void convert(llvm::StringRef& format, Arguments& arguments, llvm::raw_ostream& out) {
  std::string specification = "%";
  for (; !format.empty() && std::strchr("-+ #0123456789.*hlzjt", format.front()); format = format.drop_front())
    specification += format.front() == '*' ? std::to_string(arguments.next<int>()) : format.take_front().str();
  const char kind = format.empty() ? '?' : format.front();
  format = format.substr(1);
  const bool isLong = specification.find_first_of("lzjt") != std::string::npos;
  specification += kind;
  const auto print = [&](auto value) { out << llvm::format(specification.c_str(), value); };
  if (kind == '%') {
    out << '%';
  } else if (std::strchr("fFeEgGaA", kind)) {
    print(arguments.next<double>());
  } else if (kind == 's' || kind == 'p') {
    print(arguments.next<const char*>());
  } else if (std::strchr("diouxXc", kind)) {
    isLong ? print(arguments.next<long long>()) : print(arguments.next<int>());
  } else {
    out << specification;
  }
}

}  // namespace

/// Returns the number of arguments, as on a GPU.
extern "C" [[gnu::visibility("default")]] int warpsafePrintf(const char* text, const char* packed) {
  if (!text) return -1;
  std::string line;
  llvm::raw_string_ostream out(line);
  Arguments arguments{packed};
  for (llvm::StringRef format = text; !format.empty();) {
    const llvm::StringRef plain = format.take_until([](char c) { return c == '%'; });
    out << plain;
    format = format.drop_front(plain.size());
    if (format.consume_front("%")) convert(format, arguments, out);
  }
  std::fwrite(line.data(), 1, line.size(), stdout);
  return arguments.count;
}
