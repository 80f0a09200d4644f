#pragma once

// The site arithmetic is fast only as one straight run of instructions. Under sanitizers that takes minutes to compile.
#ifdef __CUDACC__
#define SHAKEDOWN_INLINE_LAMBDA
#define SHAKEDOWN_UNROLL _Pragma("unroll")
#elif defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__)
#define SHAKEDOWN_INLINE_LAMBDA __attribute__((always_inline))
#define SHAKEDOWN_UNROLL _Pragma("GCC unroll 24")
#else
#define SHAKEDOWN_INLINE_LAMBDA
#define SHAKEDOWN_UNROLL
#endif

#ifdef __CUDACC__
#define SHAKEDOWN_INLINE __device__ __forceinline__
#else
#define SHAKEDOWN_INLINE inline SHAKEDOWN_INLINE_LAMBDA
#endif
