// The driver of correlations. Each result is a dot product of the shorter operand with a window of the longer one.
//
// Whole windows are the rows of a matrix that lie one value apart, so `dot` takes many at once. At either end the
// windows are cut short. They are never padded, because a zero times an infinity would be NaN.
#include <algorithm>
#include <memory>

#include "contract/contraction.hpp"
#include "contract/tuning.hpp"
#include "reduce/reduce.hpp"
#include "runtime/team.hpp"

namespace tc {
namespace {

// A vector as the kernels read it: contiguous and in the compute type.
class Signal {
 public:
  Signal(const KernelTable& kernels, const View& x, DType compute, bool conjugates)
      : length(x.shape[0]),
        x_(x),
        size_(size_of(compute)),
        reader_(kernels, x, compute),
        conjugates_(conjugates && is_complex(compute)),
        is_direct_(reader_.is_identity() && x.strides[0] == size_ && !conjugates_) {}

  // Values [first, end), where they lie or in a new `buffer`.
  char* read(Index first, Index end, std::unique_ptr<char[]>& buffer) const {
    char* values = x_.data + first * x_.strides[0];
    if (is_direct_) return values;
    buffer.reset(new char[(end - first) * size_]);
    reader_.run(buffer.get(), size_, values, x_.strides[0], end - first);
    constexpr char kSignBit = -128;  // In a value's last byte, it is the sign of the imaginary part.
    for (Index i = 1; conjugates_ && i <= end - first; ++i) buffer[i * size_ - 1] ^= kSignBit;
    return buffer.get();
  }

  const Index length;

 private:
  const View& x_;
  const Index size_;
  const Converter reader_;
  const bool conjugates_, is_direct_;
};

class Correlator {
 public:
  // Result i takes the window of `longer` that starts at `first + i`.
  Correlator(const Context& context, DType compute, const Signal& longer, const Signal& shorter, Index first,
             const View& out)
      : context_(context),
        compute_(compute),
        size_(size_of(compute)),
        kernel_(context.kernels->reduce[kDot][compute]),
        writer_(*context.kernels, accumulator_of(compute), compute, out),
        longer_(longer),
        taps_(shorter.length),
        first_(first),
        out_(out),
        weights_(shorter.read(0, taps_, buffer_)) {}

  void run() const {
    const Index count = out_.shape[0];
    if (count <= kLeastWindows) {  // One task would have them all, but `dot` can share long ones between threads.
      const DefaultFloatMode float_mode;
      return compute(context_, 0, count);
    }
    const double each = kFoldNanoseconds + static_cast<double>(taps_ * size_) / kCachedBytesPerNanosecond;
    Team team(context_, static_cast<double>(count) * each);
    const Index wanted = lesser(ceil_div(count, team.tasks()), kTaskValues / taps_);
    const Index block = round_up(std::clamp(wanted, kLeastWindows, kMostWindows), kLeastWindows);
    const Context alone = {context_.kernels, 1, false, nullptr};
    team.run(ceil_div(count, block), [&](Index i) { compute(alone, i * block, lesser(count, (i + 1) * block)); });
  }

 private:
  // Results [begin, end).
  void compute(const Context& context, Index begin, Index end) const {
    const Index low = greater(0, first_ + begin), high = lesser(longer_.length, first_ + end - 1 + taps_);
    std::unique_ptr<char[]> buffer;
    char* values = longer_.read(low, high, buffer);
    const Index first_whole = std::clamp(-first_, begin, end);
    const Index end_whole = std::clamp(longer_.length - taps_ + 1 - first_, first_whole, end);
    cut_windows(values, low, begin, first_whole);
    cut_windows(values, low, end_whole, end);
    if (first_whole == end_whole) return;
    const Index shape[] = {end_whole - first_whole, taps_}, strides[] = {size_, size_};
    const View windows = {values + (first_ + first_whole - low) * size_, compute_, false, 2, shape, strides};
    const View weights = {weights_, compute_, false, 1, &taps_, strides};
    const View out = {out_.data + first_whole * out_.strides[0], out_.dtype, out_.swapped, 1, shape, out_.strides};
    dot(context, compute_, windows, 1, weights, out, {});
  }

  // `values` are those of the longer operand from `low` on.
  void cut_windows(const char* values, Index low, Index begin, Index end) const {
    constexpr Index kBatch = 64;
    char sums[kBatch * size_of(kComplex128)];
    for (; begin < end; begin += kBatch) {
      const Index count = lesser(kBatch, end - begin);
      for (Index i = 0; i < count; ++i) {
        const Index start = first_ + begin + i, skipped = greater(0, -start);
        const Index length = lesser(taps_, longer_.length - start) - skipped;
        const char* window = values + (start + skipped - low) * size_;
        kernel_.along({sums + i * kernel_.partial_size, window, 0, weights_ + skipped * size_, 1, length, 0});
      }
      writer_.run(out_.data + begin * out_.strides[0], out_.strides[0], sums, kernel_.partial_size, count);
    }
  }

  const Context& context_;
  const DType compute_;
  const Index size_;
  const ReduceKernel& kernel_;
  const Converter writer_;
  const Signal& longer_;
  const Index taps_, first_;
  const View& out_;
  std::unique_ptr<char[]> buffer_;
  char* weights_;
};

}  // namespace

void correlate(const Context& context, DType compute, const View& a, const View& v, Index first, bool conjugates,
               const View& out) {
  const Signal left(*context.kernels, a, compute, false), right(*context.kernels, v, compute, conjugates);
  if (left.length >= right.length) return Correlator(context, compute, left, right, first, out).run();
  // The windows are those of `v`, and they move backwards.
  const Index last = out.shape[0] - 1, backwards = -out.strides[0];
  const View reversed = {out.data + last * out.strides[0], out.dtype, out.swapped, 1, out.shape, &backwards};
  Correlator(context, compute, right, left, -first - last, reversed).run();
}

}  // namespace tc
