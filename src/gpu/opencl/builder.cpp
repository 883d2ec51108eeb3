#include "gpu/opencl/builder.h"

#include <array>
#include <vector>

#include "base/error.h"

namespace sluice::gpu::opencl {
namespace {

constexpr const char* kBuildOptions = "-w";

std::string maker_for(const Api& api, cl_device_id id) {
  std::string maker = kBuildOptions;
  const auto add = [&](auto ask, auto subject, cl_uint which) {
    std::array<char, 1024> answer{};
    ask(subject, which, answer.size() - 1, answer.data(), nullptr);
    maker.append("\n").append(answer.data());
  };
  cl_platform_id platform = nullptr;
  api.clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform),
                      nullptr);
  for (const cl_uint which : {CL_PLATFORM_NAME, CL_PLATFORM_VERSION})
    add(api.clGetPlatformInfo, platform, which);
  for (const cl_uint which : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION})
    add(api.clGetDeviceInfo, id, which);
  return maker;
}

}  // namespace

Builder::Builder(cl_context context, cl_device_id id)
    : context_(context), id_(id), cache_(maker_for(api_, id)) {}

Owned<cl_kernel> Builder::kernel_in(cl_program program, cl_int* status) const {
  return {api_.clCreateKernel(program, "sluice_kernel", status), api_.clReleaseKernel};
}

Owned<cl_kernel> Builder::load(const std::string& binary) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  const Owned<cl_program> program{
      api_.clCreateProgramWithBinary(context_, 1, &id_, &size, &bytes, nullptr, nullptr),
      api_.clReleaseProgram};
  if (!program ||
      api_.clBuildProgram(program.get(), 1, &id_, kBuildOptions, nullptr, nullptr) != CL_SUCCESS)
    return {nullptr, api_.clReleaseKernel};
  return kernel_in(program.get(), nullptr);
}

// A driver need not have a binary to give.
void Builder::store(const std::string& text, cl_program program) const {
  size_t size = 0;
  api_.clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr);
  std::string binary(size, 0);
  char* bytes = binary.data();
  if (size != 0 && api_.clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes,
                                         static_cast<void*>(&bytes), nullptr) == CL_SUCCESS)
    cache_.store(text, binary);
}

Owned<cl_kernel> Builder::build(const std::string& text,
                                const std::optional<std::string>& stored) const {
  if (stored) {
    if (Owned<cl_kernel> kernel = load(*stored)) return kernel;
  }
  cl_int status = CL_SUCCESS;
  const char* source = text.c_str();
  const Owned<cl_program> program{
      api_.clCreateProgramWithSource(context_, 1, &source, nullptr, &status),
      api_.clReleaseProgram};
  check(status, "compiling a kernel");
  if (api_.clBuildProgram(program.get(), 1, &id_, kBuildOptions, nullptr, nullptr) != CL_SUCCESS) {
    size_t size = 0;
    api_.clGetProgramBuildInfo(program.get(), id_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
    std::vector<char> log(size + 1);
    api_.clGetProgramBuildInfo(program.get(), id_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
    fail(ErrorKind::Backend, "OpenCL could not compile a kernel: {}", log.data());
  }
  Owned<cl_kernel> kernel = kernel_in(program.get(), &status);
  check(status, "loading a kernel");
  if (cache_.is_enabled()) store(text, program.get());
  return kernel;
}

}  // namespace sluice::gpu::opencl
