// The part of libFuzzer's interface that the harness uses. Its own header is for C++ alone.
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);
