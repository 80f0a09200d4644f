#pragma once

#include <functional>

#include "platform/gpu/gpu.hpp"

// GPUs made of host memory and host code, set up through the environment so that child processes have them too:
//
//   EMULATED_GPUS=N                  how many there are (1 by default); CUDA_VISIBLE_DEVICES picks by index.
//                                    "unbuilt" answers as a build without CUDA does
//   EMULATED_GPU_FAULT=INDEX:KIND    "error" or "hang" when it is waited for, or "corrupt" to flip a bit in each copy;
//                                    "idle" runs no kernel; "late" is "error" once a process opens it again;
//                                    "inexact" rounds upwards; "stuck" holds one bit of a large allocation at 1
//
// Queued work is done as late as it may be, so that a missing wait gives a wrong answer.
namespace shakedown {

// Adds to the compute stream.
void enqueue(Gpu& gpu, std::function<void()> work);

// How often any GPU has been waited for.
int emulated_waits();

}  // namespace shakedown
