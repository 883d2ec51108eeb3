// Runs in the engine's worker, ahead of it. The software adapter passes for a real GPU, and a test
// sets `fault` to say what goes wrong with the next kernel of a query.
Object.defineProperty(GPUAdapter.prototype, "info", {
  get: () => ({ vendor: "nvidia", architecture: "", description: "" }),
});

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = async function (descriptor) {
  if (globalThis.refusesDevices) throw new Error("the driver is gone");
  return (globalThis.device = await requestDevice.call(this, descriptor));
};

// While `isBusy` is set, reads are slow, as on a page that is still loading.
const { mapAsync } = GPUBuffer.prototype;
GPUBuffer.prototype.mapAsync = async function (...range) {
  await mapAsync.apply(this, range);
  if (globalThis.isBusy) await new Promise((resolve) => setTimeout(resolve, 200));
};

// A warm-up launches kernels too, but only while no query is open.
let queryIsOpen = false;
addEventListener("message", () => (queryIsOpen = true));
const post = postMessage;
globalThis.postMessage = (message, options) => {
  if (message.type === "value") queryIsOpen = false;
  post(message, options);
};

const { dispatchWorkgroups } = GPUComputePassEncoder.prototype;
GPUComputePassEncoder.prototype.dispatchWorkgroups = function (count) {
  const fault = queryIsOpen && globalThis.fault;
  if (fault) globalThis.fault = null;
  if (fault === "lost") globalThis.device.destroy();
  if (fault === "dropped") return;
  dispatchWorkgroups.call(this, fault === "invalid" ? 2 ** 31 : count);
};
