#include "aggregate/value_key.h"

namespace windrow {

Value ValueKey::value() const {
  const auto bits = static_cast<int64_t>(words_[0]);
  switch (kind()) {
    case Kind::kBool: return Value::of_bool(bits != 0);
    case Kind::kInt: return Value::of_int(bits);
    case Kind::kFloat: return Value::of_float(std::bit_cast<double>(bits));
    case Kind::kTime: return Value::of_time(bits);
    case Kind::kJson: return Value::of_json(text());
    default: return Value::of_text(text());
  }
}

void ValueKey::own_text() {
  char* copy = new char[text().size()];
  std::ranges::copy(text(), copy);
  words_ = {std::bit_cast<uint64_t>(copy), words_[1] | kOwned};
}

uint64_t ValueKey::hash_long_text() const {
  return XXH3_64bits_withSeed(text().data(), text().size(), static_cast<uint64_t>(kind()));
}

}  // namespace windrow
