// The OpenCL ICD loader, loaded at run time. Version 1.2 is what every driver has.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>

#include "gpu/device.h"
#include "gpu/shared_library.h"

namespace sluice::gpu::opencl {

struct Api {
  // Throws `ErrorKind::Backend` if the library is missing.
  [[nodiscard]] static const Api& get();

  SharedLibrary library{"the OpenCL loader",
                        "SLUICE_OPENCL_LIBRARY",
                        {"libOpenCL.so.1", "/System/Library/Frameworks/OpenCL.framework/OpenCL"}};

  SLUICE_IMPORT(clGetPlatformIDs);
  SLUICE_IMPORT(clGetPlatformInfo);
  SLUICE_IMPORT(clGetDeviceIDs);
  SLUICE_IMPORT(clGetDeviceInfo);
  SLUICE_IMPORT(clCreateContext);
  SLUICE_IMPORT(clCreateCommandQueue);
  SLUICE_IMPORT(clReleaseCommandQueue);
  SLUICE_IMPORT(clCreateBuffer);
  SLUICE_IMPORT(clReleaseMemObject);
  SLUICE_IMPORT(clCreateProgramWithSource);
  SLUICE_IMPORT(clCreateProgramWithBinary);
  SLUICE_IMPORT(clGetProgramInfo);
  SLUICE_IMPORT(clBuildProgram);
  SLUICE_IMPORT(clGetProgramBuildInfo);
  SLUICE_IMPORT(clReleaseProgram);
  SLUICE_IMPORT(clCreateKernel);
  SLUICE_IMPORT(clSetKernelArg);
  SLUICE_IMPORT(clReleaseKernel);
  SLUICE_IMPORT(clEnqueueWriteBuffer);
  SLUICE_IMPORT(clEnqueueReadBuffer);
  SLUICE_IMPORT(clEnqueueCopyBuffer);
  SLUICE_IMPORT(clEnqueueFillBuffer);
  SLUICE_IMPORT(clEnqueueMapBuffer);
  SLUICE_IMPORT(clEnqueueUnmapMemObject);
  SLUICE_IMPORT(clEnqueueNDRangeKernel);
  SLUICE_IMPORT(clEnqueueMarkerWithWaitList);
  SLUICE_IMPORT(clGetEventInfo);
  SLUICE_IMPORT(clWaitForEvents);
  SLUICE_IMPORT(clReleaseEvent);
  SLUICE_IMPORT(clFlush);
  SLUICE_IMPORT(clFinish);
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Throws `ErrorKind::Backend` unless the status is success.
void check(cl_int status, const char* doing);

[[nodiscard]] std::unique_ptr<Device> open_device(cl_device_id id, const Limits& limits,
                                                  bool software);

}  // namespace sluice::gpu::opencl
