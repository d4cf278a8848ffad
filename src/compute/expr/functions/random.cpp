#include <algorithm>
#include <random>

#include "compute/expr/row_function.h"
#include "time/clock.h"

namespace windrow {
namespace {

uint64_t random_bits() {
  thread_local std::mt19937_64 generator = [] {
    std::random_device device;
    std::seed_seq seeds{device(), device(), device(), device(), device(), device()};
    return std::mt19937_64(seeds);
  }();
  return generator();
}

Value random_fraction(RowArguments& /*arguments*/) {
  return Value::of_float(static_cast<double>(random_bits() >> 11) * 0x1p-53);
}

Value random_text(RowArguments& arguments) {
  constexpr std::string_view kDigits = "0123456789abcdefghijklmnopqrstuvwxyz";
  constexpr int64_t kLongest = 10'000;
  const int64_t count = arguments.whole(0);
  const int64_t base = arguments.whole(1);
  if (count < 0 || count > kLongest || base < 2 || base > std::ssize(kDigits)) {
    return arguments.fault("give a count from 0 to 10,000, and a base from 2 to 36");
  }
  std::string& text = arguments.scratch();
  while (std::ssize(text) < count) text += kDigits[random_bits() % base];
  return arguments.new_text(text);
}

Value random_uuid(RowArguments& arguments) {
  const uint64_t high = random_bits();
  const uint64_t low = random_bits();
  return arguments.new_text(fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}", high >> 32,
                                        high >> 16 & 0xFFFF, high & 0xFFF, low >> 50 | 0x8000,
                                        low & 0xFFFF'FFFF'FFFF));
}

Value processing_time(RowArguments& /*arguments*/) {
  return Value::of_time(wall_clock() / kMillisecond * kMillisecond);
}

constexpr Function kRandomFunctions[] = {
    {"proctime", "", TypeId::kTimestamp, processing_time},
    {"random", "", TypeId::kFloat, random_fraction},
    {"random_digits",
     "count, base",
     TypeId::kText,
     random_text,
     {RequiredType::kWhole, RequiredType::kWhole}},
    {"uuid", "", TypeId::kText, random_uuid},
};

}  // namespace

std::span<const Function> random_functions() { return kRandomFunctions; }

bool is_random(const Expr& expr) {
  return std::ranges::count(kRandomFunctions, expr.function, &Function::name) > 0 ||
         std::ranges::any_of(expr.arguments, is_random);
}

}  // namespace windrow
