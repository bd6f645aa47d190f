// Makes a kernel of a generated body: the loads, the stores, and the loop over a contiguous run.
#pragma once

#include "kernel_table.hpp"
#include "map/steps.hpp"

namespace tc::TC_ISA {

// Complex numbers whose parts a body takes for as many real values.
template <class Real>
struct ByParts {};

// Real numbers, which a body takes as `Ways`.
template <class Real>
struct InWays {};

// How `Lanes` values of a body move between memory and registers.
template <class T, Index Lanes>
struct Access {
  static constexpr Index size = sizeof(T), count = Lanes;
  static TC_INLINE auto read(const char* p) { return load<Vec<T, Lanes * sizeof(T)>>(p); }
  static TC_INLINE auto written(Vec<T, Lanes * sizeof(T)> v) { return v; }
};

template <class Real, Index Lanes>
struct Access<ByParts<Real>, Lanes> : Access<Real, Lanes> {
  static constexpr Index size = 2 * sizeof(Real), count = Lanes / 2;
};

template <class Real, Index Lanes>
struct Access<InWays<Real>, Lanes> {
  using V = Vec<Real, Lanes * sizeof(Real)>;
  static constexpr Index size = sizeof(Real), count = kWays * Lanes;
  static TC_INLINE Ways<V> read(const char* p) {
    Ways<V> ways;
    TC_UNROLL for (int way = 0; way < kWays; ++way) ways.vectors[way] = load<V>(p + way * sizeof(V));
    return ways;
  }
  static TC_INLINE Ways<V> written(Ways<V> ways) { return ways; }
};

template <class Half, Index Lanes>
struct HalfAccess {
  static constexpr Index size = 2, count = Lanes;
  static TC_INLINE Vec<float> read(const char* p) { return decode(Half{}, load<HalfVec<u16>>(p)); }
  static TC_INLINE HalfVec<u16> written(Vec<float> v) { return encode(Half{}, v); }
};
template <Index Lanes>
struct Access<Float16, Lanes> : HalfAccess<Float16, Lanes> {};
template <Index Lanes>
struct Access<BFloat16, Lanes> : HalfAccess<BFloat16, Lanes> {};

template <int Part>
struct TakePart {
  static constexpr int source(int i, int) { return 2 * i + Part; }
};

template <int Half>
struct JoinParts {
  static constexpr int source(int i, int count) { return (Half * count + i) / 2 + i % 2 * count; }
};

template <class Real, Index Lanes>
struct Access<Complex<Real>, Lanes> {
  using V = Vec<Real, Lanes * sizeof(Real)>;
  static constexpr Index size = 2 * sizeof(Real), count = Lanes;

  static TC_INLINE Parts<V> read(const char* p) {
    const V first = load<V>(p), second = load<V>(p + sizeof(V));
    return {shuffle<TakePart<0>>(first, second), shuffle<TakePart<1>>(first, second)};
  }
  // The fields are now the first and the second half of the memory.
  static TC_INLINE Parts<V> written(Parts<V> z) {
    return {shuffle<JoinParts<0>>(z.re, z.im), shuffle<JoinParts<1>>(z.re, z.im)};
  }
};

template <bool Bypass, class V>
TC_INLINE void put(char* p, V v) {
  if constexpr (Bypass && sizeof(V) == kVectorBytes) {
    stream(p, Vec<u64>(v));
  } else {
    store(p, v);
  }
}

template <bool Bypass, class V>
TC_INLINE void put(char* p, Parts<V> halves) {
  put<Bypass>(p, halves.re);
  put<Bypass>(p + sizeof(V), halves.im);
}

template <bool Bypass, class V>
TC_INLINE void put(char* p, Ways<V> ways) {
  TC_UNROLL for (int way = 0; way < kWays; ++way) put<Bypass>(p + way * sizeof(V), ways[way]);
}

// Where a kernel stands in its run. One step of its body takes `Count` elements, of these sizes.
template <Index Count, Index OutSize, Index... Sizes>
struct Cursor {
  static constexpr int kInputs = sizeof...(Sizes);
  static constexpr Index kStep = Count, kOutSize = OutSize, kStoreBytes = lesser(Count * OutSize, kVectorBytes);
  // A step may span several vectors.
  struct alignas(kVectorBytes) Buffer {
    char bytes[kWays * kVectorBytes];
  };

  // A scalar becomes one step's worth of memory that its pointer never leaves, so that one loop serves every case.
  TC_INLINE Cursor(char* start, const char* const* given, int flags, Buffer* repeated) : out(start) {
    int k = 0;
    ((begin<Sizes>(k, given[k], flags & scalar_flag(k), repeated[k].bytes), ++k), ...);
  }

  TC_INLINE void advance(Index elements) {
    out += elements * OutSize;
    TC_UNROLL for (int k = 0; k < kInputs; ++k) in[k] += elements * stride[k];
  }

  TC_INLINE bool can_align(Index count) const {
    return count >= kStepsWorthAligning * Count && misplaced() % OutSize == 0;
  }

  // The elements to take by themselves, so that the stores after them are aligned.
  TC_INLINE Index head(Index count) const {
    return can_align(count) ? (kStoreBytes - misplaced()) % kStoreBytes / OutSize : 0;
  }

  // Runs `step` for fewer elements than it takes, through buffers, and touches nothing beyond them.
  template <class Step>
  TC_INLINE void partial(Index elements, Step step) {
    Buffer buffers[kInputs + 1];
    const char* staged[kInputs];
    int k = 0;
    ((stage<Sizes>(buffers[k].bytes, in[k], elements), staged[k] = buffers[k].bytes, ++k), ...);
    step(buffers[kInputs].bytes, staged);
    const Index fit = kVectorBytes / OutSize;
    const char* result = buffers[kInputs].bytes;
    constexpr Index kWritten = lesser(Count * OutSize, kVectorBytes);
    Vec<u64> first{};
    __builtin_memcpy(&first, result, kWritten);
    store_first<OutSize>(out, first, lesser(elements, fit));
    TC_UNROLL for (Index i = fit; i < Count; i += fit) {
      if (i >= elements) break;
      store_first<OutSize>(out + i * OutSize, load<Vec<u64>>(result + i * OutSize), lesser(elements - i, fit));
    }
    advance(elements);
  }

  char* out;
  const char* in[kInputs];
  Index stride[kInputs];

 private:
  // Stores that straddle cache lines cost more than one short step to align them, from about this many steps on.
  static constexpr Index kStepsWorthAligning = 32;

  TC_INLINE Index misplaced() const { return static_cast<Index>(reinterpret_cast<std::uintptr_t>(out) % kStoreBytes); }

  template <Index Size>
  using Word =
      std::conditional_t<Size == 1, u8, std::conditional_t<Size == 2, u16, std::conditional_t<Size == 4, u32, u64>>>;

  template <Index Size>
  static TC_INLINE Vec<u64> copies_of(const char* value) {
    return Size == 16 ? load_parts(value, 0) : Vec<u64>(splat<Vec<Word<Size>>>(load<Word<Size>>(value)));
  }

  // Spare lanes repeat the first value, so they raise no floating-point flag that the others do not.
  template <Index Size>
  static TC_INLINE Vec<u64> padded(const char* values, Index count, Vec<u64> copies) {
    using Mark = Vec<Word<lesser(Size, 4)>>;
    const Vec<u64> is_given = Vec<u64>(first_lanes<Mark>(count * Size / lesser(Size, 4)));
    return load_first<Size>(values, count) | (copies & ~is_given);
  }

  template <Index Size>
  TC_INLINE void begin(int k, const char* given, bool is_scalar, char* repeated) {
    in[k] = is_scalar ? repeated : given;
    stride[k] = is_scalar ? 0 : Size;
    if (!is_scalar) return;
    const Vec<u64> copies = copies_of<Size>(given);
    TC_UNROLL for (Index byte = 0; byte < Count * Size; byte += kVectorBytes) store(repeated + byte, copies);
  }

  template <Index Size>
  static TC_INLINE void stage(char* buffer, const char* values, Index elements) {
    constexpr Index fit = kVectorBytes / Size;
    const Vec<u64> copies = copies_of<Size>(values);
    store(buffer, padded<Size>(values, lesser(elements, fit), copies));
    TC_UNROLL for (Index i = fit; i < Count; i += fit) {
      store(buffer + i * Size,
            i < elements ? padded<Size>(values + i * Size, lesser(elements - i, fit), copies) : copies);
    }
  }
};

// Plain kernels of the same sizes share this, so that each compiles only one loop.
template <class Position>
__attribute__((noinline)) void run_plain(void (*loop)(char*, const char* const*, const Index*, Index), char* out,
                                         const char* const* inputs, Index count, int flags) {
  typename Position::Buffer repeated[Position::kInputs];
  Position at(out, inputs, flags, repeated);
  const auto one_step = [&](char* result, const char* const* staged) { loop(result, staged, at.stride, 1); };
  // A partial step up to an aligned address, then whole steps; and in a second round, the rest.
  for (Index ragged = at.head(count); count > 0; ragged = count) {
    if (ragged) at.partial(ragged, one_step);
    count -= ragged;
    const Index steps = count / Position::kStep;
    if (steps) loop(at.out, at.in, at.stride, steps);
    at.advance(steps * Position::kStep);
    count -= steps * Position::kStep;
  }
}

template <class Arithmetic, class Result, class... Operands>
struct Kernel {
  template <class T>
  using At = Access<T, Arithmetic::kLanes>;
  using Position = Cursor<At<Result>::count, At<Result>::size, At<Operands>::size...>;
  static constexpr Index kStep = Position::kStep;
  static constexpr int kInputs = Position::kInputs;

  static void plain(char* out, const char* const* inputs, Index count, int flags) {
    run_plain<Position>(loop, out, inputs, count, flags);
  }

  static void hoisted(char* out, const char* const* inputs, Index count, int flags) {
    run_plain<Position>(flags & scalar_flag(1) ? loop_by_scalar : loop, out, inputs, count, flags);
  }

  static void tuned(char* out, const char* const* inputs, Index count, int flags) {
    // The hardware's prefetcher is slow to follow a stream of stores.
    constexpr Index kPrefetchBytes = 1024;
    constexpr Index kLineSteps = kIsTuned ? greater(1, 64 / (kStep * Position::kOutSize)) : 1;
    const auto one_step = [](char* result, const char* const* in) TC_LAMBDA { step<false>(result, in); };

    typename Position::Buffer repeated[kInputs];
    Position at(out, inputs, flags, repeated);
    if (at.can_align(count)) {
      const Index head = at.head(count);
      if (head) at.partial(head, one_step);
      count -= head;
      if (Position::kStoreBytes == kVectorBytes && flags & kBypassCache) {
        for (; count >= kStep; count -= kStep, at.advance(kStep)) step<true>(at.out, at.in);
        finish_streams();
      }
    }
    for (; count >= kLineSteps * kStep; count -= kLineSteps * kStep) {
      __builtin_prefetch(at.out + kPrefetchBytes, 1);
      TC_UNROLL for (Index i = 0; i < kLineSteps; ++i, at.advance(kStep)) step<false>(at.out, at.in);
    }
    for (; kLineSteps > 1 && count >= kStep; count -= kStep, at.advance(kStep)) step<false>(at.out, at.in);
    if (count) at.partial(count, one_step);
  }

 private:
  template <bool Bypass, int... K>
  static TC_INLINE void step(char* out, const char* const* in, std::integer_sequence<int, K...>) {
    put<Bypass>(out, At<Result>::written(Arithmetic::apply(At<Operands>::read(in[K])...)));
  }

  template <bool Bypass>
  static TC_INLINE void step(char* out, const char* const* in) {
    step<Bypass>(out, in, std::make_integer_sequence<int, kInputs>{});
  }

  static void loop(char* out, const char* const* inputs, const Index* strides, Index steps) {
    const char* in[kInputs];
    Index distance[kInputs];
    TC_UNROLL for (int k = 0; k < kInputs; ++k) in[k] = inputs[k], distance[k] = strides[k] * kStep;
    for (; steps > 0; --steps, out += kStep * Position::kOutSize) {
      step<false>(out, in);
      TC_UNROLL for (int k = 0; k < kInputs; ++k) in[k] += distance[k];
    }
  }

  // For a body of two operands of its result's type. The compiler moves the work on the second out of the loop.
  static void loop_by_scalar(char* out, const char* const* inputs, const Index* strides, Index steps) {
    const char* in = inputs[0];
    const Index distance = strides[0] * kStep;
    const auto scalar = At<Result>::read(inputs[1]);
    for (; steps > 0; --steps, out += kStep * Position::kOutSize, in += distance) {
      store(out, Arithmetic::apply(At<Result>::read(in), scalar));
    }
  }
};

}  // namespace tc::TC_ISA
