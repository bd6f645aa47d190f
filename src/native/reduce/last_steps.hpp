// What turns the root of a reduction's tree into its result.
#pragma once

#include "reduce/reduce.hpp"
#include "reduce/scaled_product.hpp"

namespace tc {

// Works in place on `width` partial results. Where NaN is skipped, `gaps` says how many each of them has passed over.
class LastSteps {
 public:
  // Each result is made of `count` values.
  LastSteps(const KernelTable& kernels, const Reduction& reduction, Index count);

  // What `finish` leaves at the start of each partial result, and what that is to be rounded to.
  DType finished_type() const { return finished_; }
  DType result_type() const { return result_; }

  void make_means(char* sums, const char* gaps, Index width) const { divide(sums, gaps, width, 0); }

  void finish(char* partials, const char* gaps, Index width) const {
    if (reduction_.mean) divide(partials, gaps, width, reduction_.ddof);
    if (reduction_.scaled && !reduction_.partial)
      finish_scaled_products(finished_, partials, width, reduction_.shifted);
    if (root_) root_(partials, &partials, width * parts_, 0);
  }

 private:
  void divide(char* sums, const char* gaps, Index width, double ddof) const;

  const Reduction& reduction_;
  double count_;
  DType real_, finished_, result_;
  Index parts_;
  MapFn root_ = nullptr;
};

}  // namespace tc
