// Finds a GPU, and opens it with the limits that the core's kernels can use.
import { inNode } from "../../platform.ts";
import { loadDawn } from "./dawn.ts";

export interface Offer {
  name: string;
  kind: "discrete" | "integrated" | "software";
  workgroupThreads: number;
  workgroupBytes: number;
  bindings: number;
  bufferBytes: number;
  subgroups: boolean;
}

// Dawn ends the process if this is collected while a device is open.
let entry: Promise<GPU> | undefined;

async function findEntry(): Promise<GPU> {
  const own = (navigator as Partial<Navigator>).gpu;
  if (own !== undefined) return own;
  if (!inNode()) {
    throw new Error(`WebGPU is absent from this ${isSecureContext ? "browser" : "insecure page"}`);
  }
  return loadDawn();
}

// WebGPU does not say whether a GPU has memory of its own. A wrong guess only misleads the first
// predictions.
function kindOf(info: GPUAdapterInfo, name: string): Offer["kind"] {
  if (info.isFallbackAdapter || /swiftshader|llvmpipe|warp\b/i.test(name)) return "software";
  return /nvidia/i.test(name) ? "discrete" : "integrated";
}

/** Throws, saying why, if there is none. */
export async function findAdapter(): Promise<{ adapter: GPUAdapter; offer: Offer }> {
  const gpu = await (entry ??= findEntry());
  const adapter = await gpu.requestAdapter({ powerPreference: "high-performance" });
  if (adapter === null) throw new Error("WebGPU offers no adapter");
  const { info, limits, features } = adapter;
  const name = info.description || `${info.vendor} ${info.architecture}`.trim() || "a GPU";
  const largest = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 31);
  const offer = {
    name,
    kind: kindOf(info, `${info.vendor} ${info.architecture} ${name}`),
    workgroupThreads: Math.min(
      limits.maxComputeInvocationsPerWorkgroup,
      limits.maxComputeWorkgroupSizeX,
    ),
    workgroupBytes: limits.maxComputeWorkgroupStorageSize,
    bindings: Math.min(limits.maxStorageBuffersPerShaderStage, 256),
    bufferBytes: largest - (largest % 16),
    subgroups: features.has("subgroups"),
  };
  return { adapter, offer };
}

export function openDevice(adapter: GPUAdapter, offer: Offer): Promise<GPUDevice> {
  return adapter.requestDevice({
    requiredFeatures: offer.subgroups ? ["subgroups"] : [],
    requiredLimits: {
      maxComputeInvocationsPerWorkgroup: offer.workgroupThreads,
      maxComputeWorkgroupSizeX: offer.workgroupThreads,
      maxComputeWorkgroupStorageSize: offer.workgroupBytes,
      maxStorageBuffersPerShaderStage: offer.bindings,
      maxStorageBufferBindingSize: offer.bufferBytes,
      maxBufferSize: offer.bufferBytes,
    },
  });
}
