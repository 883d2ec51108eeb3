// An Emscripten library. Each import of a module calls the one of its name in `Module.host`,
// with every argument unsigned, since a pointer may be above 2 GiB.
/* global addToLibrary */
for (const name of [
  "host_event",
  "host_fail",
  "host_reject",
  "host_close_file",
  "host_random",
  "host_read",
  "host_write",
  "zone_choose",
  "zone_offset",
  "gpu_describe",
  "gpu_round_trip_us",
  "gpu_text",
  "gpu_allocate",
  "gpu_compile",
  "gpu_release",
  "gpu_kernel_status",
  "gpu_write",
  "gpu_copy",
  "gpu_clear",
  "gpu_launch",
  "gpu_send",
  "gpu_send_status",
  "gpu_receive",
]) {
  addToLibrary({ [name]: `(...words) => Module["host"]["${name}"](...words.map((w) => w >>> 0))` });
}
