// Puts equal keys back in their first order, after a sort or a partition that has not kept it.
//
// Keys are booleans, integers, float32 or float64, in native byte order. The two zeros are equal, and so are all NaNs,
// which are the greatest. Each function works on the lines along `axis` of arrays that have one shape.
#pragma once

#include <vector>

#include "view.hpp"

namespace tc::ties {

bool has_negative_zero(const View& keys);

// `sorted` is `keys` in either order.
void order_zeros(const View& keys, const View& sorted, int axis);

// `indices`, of int64, sort `keys` in either order.
void order_indices(const View& keys, const View& indices, int axis);

// `parted` holds `keys`, or their int64 indices, partitioned at these places. It is written again with the keys that
// equal each of the pivots together, and with each stretch between them in the order of `keys`.
void order_parts(const View& keys, const View& parted, bool has_indices, int axis, const std::vector<Index>& places);

}  // namespace tc::ties
