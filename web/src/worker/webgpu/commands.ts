// Gathers a device's commands into batches, and keeps them in the order given.

// Dawn in Node has no global of these names.
export const USAGE = { mapRead: 1, copyFrom: 4, copyTo: 8, uniform: 64, storage: 128 };

// Every write to the queue has a cost, so a batch's parameters and small writes travel together.
const INLINE_BYTES = 256 << 10;
const UNIFORM_ALIGNMENT = 256;

export interface Pipeline {
  layout: GPUBindGroupLayout;
  compute: GPUComputePipeline;
}

export class Commands {
  readonly #device: GPUDevice;
  readonly #inlineBuffer: GPUBuffer;
  readonly #inlineBytes = new Uint8Array(INLINE_BYTES);
  #inlineUsed = 0;
  #encoder: GPUCommandEncoder | null = null;
  #pass: GPUComputePassEncoder | null = null;

  constructor(device: GPUDevice) {
    this.#device = device;
    const usage = USAGE.uniform | USAGE.copyFrom | USAGE.copyTo;
    this.#inlineBuffer = device.createBuffer({ size: INLINE_BYTES, usage });
  }

  write(to: GPUBuffer, offset: number, bytes: Uint8Array<ArrayBuffer>): void {
    if (bytes.length <= INLINE_BYTES / 4) {
      this.copy(to, offset, this.#inlineBuffer, this.#addInline(bytes), bytes.length);
      return;
    }
    // A write to the queue would run ahead of the open batch.
    this.submit();
    this.#device.queue.writeBuffer(to, offset, bytes);
  }

  copy(to: GPUBuffer, offset: number, from: GPUBuffer, fromOffset: number, bytes: number): void {
    this.#outsidePass().copyBufferToBuffer(from, fromOffset, to, offset, bytes);
  }

  clear(buffer: GPUBuffer, bytes: number): void {
    this.#outsidePass().clearBuffer(buffer, 0, bytes);
  }

  launch(
    pipeline: Pipeline,
    workgroups: number,
    buffers: GPUBuffer[],
    parameters: Uint8Array,
  ): void {
    const offset = this.#addInline(parameters);
    const uniform = { buffer: this.#inlineBuffer, offset, size: this.#inlineUsed - offset };
    const resources = [...buffers.map((buffer) => ({ buffer })), uniform];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    this.#pass ??= this.#outsidePass().beginComputePass();
    this.#pass.setPipeline(pipeline.compute);
    this.#pass.setBindGroup(0, this.#device.createBindGroup({ layout: pipeline.layout, entries }));
    this.#pass.dispatchWorkgroups(workgroups);
  }

  /** The open batch may use the buffer, and would fail if it were destroyed first. */
  release(buffer: GPUBuffer): void {
    this.submit();
    buffer.destroy();
  }

  submit(): void {
    if (this.#encoder === null) return;
    const { queue } = this.#device;
    const used = this.#inlineUsed;
    if (used !== 0) queue.writeBuffer(this.#inlineBuffer, 0, this.#inlineBytes, 0, used);
    queue.submit([this.#outsidePass().finish()]);
    this.#encoder = null;
    this.#inlineUsed = 0;
  }

  #addInline(bytes: Uint8Array): number {
    const padded = Math.max(Math.ceil(bytes.length / UNIFORM_ALIGNMENT), 1) * UNIFORM_ALIGNMENT;
    if (this.#inlineUsed + padded > INLINE_BYTES) this.submit();
    const offset = this.#inlineUsed;
    this.#inlineBytes.set(bytes, offset);
    this.#inlineUsed += padded;
    return offset;
  }

  // Launches in a row share a pass, which any other command ends.
  #outsidePass(): GPUCommandEncoder {
    this.#pass?.end();
    this.#pass = null;
    return (this.#encoder ??= this.#device.createCommandEncoder());
  }
}
