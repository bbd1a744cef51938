#include "kernels/cuda/pointwise.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/portable.hpp"

namespace centerburst::cuda {
namespace {

constexpr int block_threads = 256;
/// A thread loads this many points before it stores one, which keeps the memory busy.
constexpr int burst = 4;

template <class Load, class Store>
__global__ void __launch_bounds__(block_threads) map(unsigned points, Load load, Store store) {
  const unsigned first = blockIdx.x * block_threads * burst + threadIdx.x;
  Registers<float2, burst> values;
  unrolled<burst>([&](int n) { values[n] = load(min(first + n * block_threads, points - 1)); });
  unrolled<burst>([&](int n) {
    if (first + n * block_threads < points) store(first + n * block_threads, values[n]);
  });
}

template <class Load, class Store>
void launch_points(Index points, const Load& load, const Store& store, cudaStream_t stream) {
  const auto blocks = static_cast<unsigned>(ceil_div(points, block_threads * burst));
  map<<<blocks, block_threads, 0, stream>>>(static_cast<unsigned>(points), load, store);
  check_launch();
}

struct Size {
  unsigned rows;
  unsigned columns;

  Size(Plane plane)
      : rows(static_cast<unsigned>(plane.rows)), columns(static_cast<unsigned>(plane.columns)) {}
};

/// A point's place among images of a size.
struct Point {
  unsigned image;
  unsigned row;
  unsigned column;

  __device__ Point(unsigned number, Size size) {
    const unsigned line = number / size.columns;
    column = number - line * size.columns;
    image = size.rows == 1 ? line : line / size.rows;
    row = line - image * size.rows;
  }

  __device__ unsigned number_in(Size size) const {
    return (image * size.rows + row) * size.columns + column;
  }
};

struct LoadPadded {
  Images<const float> images;
  Size size;
  Size period;

  __device__ float2 operator()(unsigned number) const {
    const Point point(number, period);
    if (point.row >= size.rows || point.column >= size.columns) return {};
    const unsigned source = point.number_in(size);
    return images.is_complex ? reinterpret_cast<const float2*>(images.values)[source]
                             : float2{images.values[source], 0};
  }
};

struct LoadFiltered {
  const float2* arrays;
  const float2* filter;
  unsigned points;
  float factor;

  __device__ float2 operator()(unsigned number) const {
    const float2 x = arrays[number];
    const float2 h = filter[number % points];
    const float re = factor * h.x;
    const float im = factor * h.y;
    return {x.x * re + x.y * im, x.y * re - x.x * im};
  }
};

struct LoadLag {
  const float2* arrays;
  Size lags;
  /// Within the period.
  Size first;
  Size period;

  __device__ float2 operator()(unsigned number) const {
    const auto wrap = [](unsigned i, unsigned length) { return i < length ? i : i - length; };
    Point point(number, lags);
    point.row = wrap(point.row + first.rows, period.rows);
    point.column = wrap(point.column + first.columns, period.columns);
    return arrays[point.number_in(period)];
  }
};

struct LoadScaled {
  const float2* values;
  float factor;

  __device__ float2 operator()(unsigned number) const {
    return {factor * values[number].x, factor * values[number].y};
  }
};

struct StorePoint {
  Images<float> target;

  StorePoint(Images<float> images) : target(images) {}
  StorePoint(float2* points) : target{reinterpret_cast<float*>(points), true} {}

  __device__ void operator()(unsigned number, float2 value) const {
    if (target.is_complex) {
      reinterpret_cast<float2*>(target.values)[number] = value;
    } else {
      target.values[number] = value.x;
    }
  }
};

}  // namespace

void launch_embed(Images<const float> images, Plane size, Plane period, Index count, float2* arrays,
                  cudaStream_t stream) {
  launch_points(count * period.area(), LoadPadded{images, size, period}, StorePoint(arrays),
                stream);
}

void launch_filter(float2* arrays, const float2* filter, Index points, Index count,
                   cudaStream_t stream) {
  launch_points(count * points,
                LoadFiltered{arrays, filter, static_cast<unsigned>(points), 1.0F / points},
                StorePoint(arrays), stream);
}

void launch_extract(const float2* arrays, const Correlation& sizes, Index count, Images<float> lags,
                    cudaStream_t stream) {
  const auto [rows, columns] = sizes.period;
  const Plane first{(sizes.first_lag.rows + rows) % rows,
                    (sizes.first_lag.columns + columns) % columns};
  launch_points(count * sizes.lags.area(), LoadLag{arrays, sizes.lags, first, sizes.period},
                StorePoint(lags), stream);
}

void launch_scale(const float2* input, float2* output, Index points, float factor,
                  cudaStream_t stream) {
  launch_points(points, LoadScaled{input, factor}, StorePoint(output), stream);
}

}  // namespace centerburst::cuda
