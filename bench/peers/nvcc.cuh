/* Lets nvcc compile the very same kernels as CUDA C, with every array resident. Ranges are whole
 * blocks, so these kernels do without the usual test of the id. */
#pragma once

#define RUNS_LOOPS false
#define HELPER static inline __host__ __device__
#define DATA(host) ((decltype(host))array_at(host)->resident)

#define WEFT_KERNEL static __global__
#define WEFT_LOCAL __shared__
#define weft_local_id(d) ((int)((d) == 0 ? threadIdx.x : threadIdx.y))
#define weft_local_size(d) ((int)((d) == 0 ? blockDim.x : blockDim.y))
#define weft_group_id(d) ((int)((d) == 0 ? blockIdx.x : blockIdx.y))
#define weft_global_id(d) (weft_group_id(d) * weft_local_size(d) + weft_local_id(d))
#define weft_barrier __syncthreads
#define weft_atomic_add atomicAdd

struct range {
    dim3 size, block;

    dim3 grid() const {
        return dim3(size.x / block.x, size.y / block.y);
    }
};

static inline range weft_range(int x) {
    return {dim3(x), dim3(256)};
}

static inline range weft_range(int x, int y) {
    return {dim3(x, y), dim3(32, 8)};
}

static inline range weft_groups(range whole, int x, int y = 1) {
    return {whole.size, dim3(x, y)};
}

static inline void require(cudaError_t error) {
    if (error != cudaSuccess)
        give_up(cudaGetErrorString(error));
}

#define LAUNCH(kernel, whole, ...)                                                                 \
    do {                                                                                           \
        kernel<<<(whole).grid(), (whole).block>>>(__VA_ARGS__);                                    \
        require(cudaGetLastError());                                                               \
        require(cudaStreamSynchronize(0));                                                         \
    } while (0)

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
