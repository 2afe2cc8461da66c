/* Lets nvcc compile the very same kernels as CUDA C, with every array resident. Each is inlined
 * into `items`, behind the usual test of the id. Launches and passes are queued, not awaited. */
#pragma once

#define RUNS_LOOPS false
#define HELPER static inline __host__ __device__
#define DATA(host) ((decltype(host))array_at(host)->resident)

#define WEFT_KERNEL static __device__ __forceinline__
#define WEFT_LOCAL __shared__
#define weft_local_id(d) ((int)((d) == 0 ? threadIdx.x : threadIdx.y))
#define weft_local_size(d) ((int)((d) == 0 ? blockDim.x : blockDim.y))
#define weft_group_id(d) ((int)((d) == 0 ? blockIdx.x : blockIdx.y))
#define weft_global_id(d) (weft_group_id(d) * weft_local_size(d) + weft_local_id(d))
#define weft_barrier __syncthreads
#define weft_atomic_add atomicAdd

/* Hands the pass to the inlined kernel, at the cost of one store: nvcc drops the load. */
static __device__ __forceinline__ int &weft_pass() {
    __shared__ int pass;
    return pass;
}

template <int DIMENSIONS, bool HAS_PASSES = false> struct range {
    dim3 size, block;
    int passes;
};

static inline range<1> weft_range(int x) {
    return {dim3(x), dim3(256), 1};
}

static inline range<2> weft_range(int x, int y) {
    return {dim3(x, y), dim3(32, 8), 1};
}

template <int D> static inline range<D> weft_groups(range<D> whole, int x, int y = 1) {
    return {whole.size, dim3(x, y), 1};
}

template <int D> static inline range<D, true> weft_passes(range<D> whole, int passes) {
    return {whole.size, whole.block, passes};
}

static inline void require(cudaError_t error) {
    if (error != cudaSuccess)
        give_up(cudaGetErrorString(error));
}

template <int D, bool HAS_PASSES, typename Kernel, typename... Arguments>
static __global__ void items(int width, int height, int pass, Kernel kernel,
                             Arguments... arguments) {
    if (weft_global_id(0) >= width || (D == 2 && weft_global_id(1) >= height))
        return;
    if (HAS_PASSES)
        weft_pass() = pass;
    kernel(arguments...);
}

/* The + turns an unnamed enum, which nvcc will not pass, into an int. */
template <int D, bool HAS_PASSES, typename Kernel, typename... Arguments>
static void queue_passes(range<D, HAS_PASSES> whole, Kernel kernel, Arguments... arguments) {
    dim3 size = whole.size, block = whole.block;
    dim3 blocks((size.x + block.x - 1) / block.x, (size.y + block.y - 1) / block.y);
    for (int pass = 0; pass < whole.passes; pass++)
        items<D, HAS_PASSES>
            <<<blocks, block>>>((int)size.x, (int)size.y, pass, kernel, +arguments...);
    require(cudaGetLastError());
}

#define LAUNCH(kernel, whole, ...)                                                                 \
    queue_passes(whole, [] __device__(auto... arguments) { kernel(arguments...); }, __VA_ARGS__)

static inline void upload(struct array *array) {
    size_t bytes = array->count * array->element_size;
    if (!array->resident)
        require(cudaMalloc(&array->resident, bytes));
    require(cudaMemcpy(array->resident, array->host, bytes, cudaMemcpyHostToDevice));
}

static inline void download(struct array *array) {
    size_t bytes = array->count * array->element_size;
    require(cudaMemcpy(array->host, array->resident, bytes, cudaMemcpyDeviceToHost));
}

static inline void await(struct array *array) {
    require(cudaMemcpy(array->host, array->resident, array->element_size, cudaMemcpyDeviceToHost));
}

static inline void evict(struct array *array) {
    require(cudaFree(array->resident));
}
