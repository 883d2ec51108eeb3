// Each kernel reads one chunk of `DeviceStrings`. Its first two parameters are the chunk's first
// item and its count, and `KernelCall::items` is the work of one item. No user's text is in any of
// them.
#pragma once

#include "gpu/kernels/kernel_writer.h"
#include "physical/search.h"
#include "text/automaton.h"

namespace sluice::gpu {

// Writes each stripe's matrix of frequencies to `Scratch::Output`.
[[nodiscard]] KernelCall write_sign_kernel(const text::Corpus& corpus, const Limits& limits);
// Writes the candidates to `Scratch::Sets`.
[[nodiscard]] KernelCall write_filter_kernel(const physical::SearchProgram& program,
                                             const Limits& limits);
// Replaces the candidates there with the matches.
[[nodiscard]] KernelCall write_verify_kernel(const physical::SearchProgram& program,
                                             const text::Automaton& automaton,
                                             const Limits& limits);

}  // namespace sluice::gpu
