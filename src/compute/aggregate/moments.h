#pragma once

#include <cmath>

#include "base/saved.h"
#include "table/value.h"

namespace windrow {

/// The count, the mean and the spread of some numbers. Welford's update and Chan's merge never
/// subtract two large sums of squares.
///
/// Numbers that share many leading digits would lose their differences in being rounded to floats.
/// So while all numbers are near the first, they are measured from that one.
class Moments {
 public:
  /// A number's distance from the mean, before and after it was added.
  struct Distances {
    double before;
    double after;
  };

  double count() const { return count_; }
  double mean() const { return origin_ + mean_; }
  /// The sum of the squared distances from the mean.
  double squares() const { return squares_; }

  Distances add(const Value& number) {
    const double value = count_ == 0 || origin_ != 0 ? measure(number) : number.as_number();
    const double before = value - mean_;
    count_ += 1;
    mean_ += before / count_;
    const double after = value - mean_;
    squares_ += before * after;
    return {before, after};
  }

  /// Returns how far the other mean lay above this one. `other` must not be empty.
  double merge(const Moments& other) {
    if (count_ == 0) return (*this = other).mean();
    if (!is_near(other.origin_)) drop_origin();
    const double distance =
        origin_ != 0 ? (other.origin_ - origin_) + (other.mean_ - mean_) : other.mean() - mean_;
    const double share = other.count_ / (count_ + other.count_);
    squares_ += other.squares_ + count_ * share * distance * distance;
    mean_ += distance * share;
    count_ += other.count_;
    return distance;
  }

  /// It is saved as its count, mean and squares. A negated count says that an origin follows.
  static void fields(const Moments& self, Saver& saver);
  static void fields(Moments& self, Loader& loader);

 private:
  /// True if `value` shares half of a float's digits with the origin. Any greater distance keeps
  /// the other half when it is rounded.
  bool is_near(double value) const {
    return std::abs(value - origin_) < std::abs(origin_) * 0x1p-26;
  }
  void drop_origin() {
    mean_ += origin_;
    origin_ = 0;
  }
  /// Returns a number's distance from the origin, which it first sets or drops as needed.
  double measure(const Value& number);

  double count_ = 0;
  double origin_ = 0;  ///< It is the first number, or 0 once another was not near that.
  double mean_ = 0;    ///< It is measured from the origin.
  double squares_ = 0;
};

}  // namespace windrow
