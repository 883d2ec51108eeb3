// What the worker's TypeScript provides. `imports.js` forwards each to `web/src/worker`, and only
// the worker's own thread may call them. Buffers, kernels and fetches are named by numbers.
#pragma once

#include <cstddef>

#include "base/integers.h"

namespace sluice::web {

// Words that `gpu_describe` fills in.
struct OfferedGpu {
  u32 kind;  // A `gpu::Adapter::Kind`.
  u32 workgroup_threads;
  u32 workgroup_bytes;
  u32 bindings;
  u32 buffer_bytes;
  u32 subgroups;
  u32 most_memory_mib;  // 0 unless the device has run out before.
};

struct StagedRead {
  u32 buffer;
  u32 offset;
  u32 bytes;
};

enum class Status : i32 { Failed = -1, Pending, Ready };  // NOLINT(performance-enum-size)

extern "C" {

// As `host_fail`, for a ticket.
void host_reject(u32 ticket, const char* kind, const char* message);
void host_close_file(u32 handle);
u32 host_random();

// False for an unknown name. Otherwise `zone_offset` gives its seconds east of Greenwich.
bool zone_choose(const char* name, size_t bytes);
i32 zone_offset(i32 day, u32 second_of_day);

// False if there is none. `gpu_text` then says why, and otherwise gives its name.
bool gpu_describe(OfferedGpu* out);
// The shortest so far, or 0 without a device.
double gpu_round_trip_us();
// Copies the text that the last call left, or as much as fits, and returns its length.
size_t gpu_text(char* out, size_t room);
u32 gpu_allocate(u32 bytes);
// `writable` has a byte for each storage binding.
u32 gpu_compile(const char* wgsl, size_t bytes, const u8* writable, size_t bindings);
void gpu_release(u32 buffer_or_kernel);
// After Failed, `gpu_text` says why.
Status gpu_kernel_status(u32 kernel);
void gpu_write(u32 buffer, u32 offset, const std::byte* from, size_t bytes);
void gpu_copy(u32 to, u32 offset, u32 from, u32 from_offset, u32 bytes);
void gpu_clear(u32 buffer, u32 bytes);
void gpu_launch(u32 kernel, u32 workgroups, const u32* buffers, size_t buffer_count,
                const u32* parameters, size_t parameter_count);
// Returns a number for the reads, which `gpu_release` abandons.
u32 gpu_send(const StagedRead* reads, size_t count);
Status gpu_send_status(u32 send);
// Once they are Ready.
void gpu_receive(u32 send, std::byte* out);
}

}  // namespace sluice::web
