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

// Metal lowers the limit on threads for a kernel that needs many registers, and some browsers then
// skip its dispatch. Two of its 31 buffers are not for columns.
const ON_METAL = { threads: 256, bindings: 29 };
const ELSEWHERE = { threads: Infinity, bindings: 256 };

// Dawn ends the process if this is collected while a device is open.
let entry: Promise<GPU> | undefined;

async function findEntry(): Promise<GPU> {
  const own = (globalThis.navigator as Partial<Navigator> | undefined)?.gpu;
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

function nameOf({ info }: GPUAdapter): string {
  return info.description || `${info.vendor} ${info.architecture}`.trim() || "a GPU";
}

// WebGPU lists no adapters. It only gives its choice for each preference.
async function chooseAdapter(gpu: GPU, device: string): Promise<GPUAdapter> {
  const names: string[] = [];
  for (const powerPreference of ["high-performance", "low-power"] as const) {
    const adapter = await gpu.requestAdapter({ powerPreference });
    if (adapter === null || names.includes(nameOf(adapter))) continue;
    // More digits are a model, such as 4090.
    const isNamed = /^\d\d?$/.test(device)
      ? Number(device) === names.length
      : nameOf(adapter).toLowerCase().includes(device.toLowerCase());
    if (isNamed) return adapter;
    names.push(nameOf(adapter));
  }
  if (names.length === 0) throw new Error("WebGPU offers no adapter");
  const listed = names.map((name, number) => `${number}: ${name}`).join(", ");
  throw new Error(`no device matches '${device}'; there is ${listed}`);
}

/** Throws, saying why, if there is none. */
export async function findAdapter(device: string): Promise<{ adapter: GPUAdapter; offer: Offer }> {
  const adapter = await chooseAdapter(await (entry ??= findEntry()), device);
  const { info, limits, features } = adapter;
  const name = nameOf(adapter);
  const most = /^(Mac|iP)/.test(navigator.platform) ? ON_METAL : ELSEWHERE;
  const largest = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 31);
  const offer = {
    name,
    kind: kindOf(info, `${info.vendor} ${info.architecture} ${name}`),
    workgroupThreads: Math.min(
      limits.maxComputeInvocationsPerWorkgroup,
      limits.maxComputeWorkgroupSizeX,
      most.threads,
    ),
    workgroupBytes: limits.maxComputeWorkgroupStorageSize,
    bindings: Math.min(limits.maxStorageBuffersPerShaderStage, most.bindings),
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
