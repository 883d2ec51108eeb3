# On Linux, wgpu reaches a GPU through Vulkan. The driver comes from the machine.
channels: [conda-forge, nodefaults]
dependencies:
  - libvulkan-loader=1.4
