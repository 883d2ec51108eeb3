// The front end of `sluice.explore`, for anywidget. A frame keeps the page's styles and ids apart
// from the notebook's.

interface Reply {
  id: string;
}

interface Model {
  get(name: "page" | "height"): string | number;
  send(request: object): void;
  on(event: "msg:custom", listener: (reply: Reply, buffers: DataView[]) => void): void;
  off(event: "msg:custom", listener: (reply: Reply, buffers: DataView[]) => void): void;
}

function render({ model, el }: { model: Model; el: HTMLElement }): () => void {
  const frame = document.createElement("iframe");
  frame.title = "Sluice";
  frame.sandbox.add("allow-scripts", "allow-forms", "allow-downloads");
  frame.allow = "clipboard-write *";
  frame.style.cssText = `border: 0; width: 100%; height: ${model.get("height")}px`;
  frame.srcdoc = String(model.get("page"));

  // Every view of the widget hears every reply.
  const view = Math.random();
  let requests = 0;
  const waiting = new Map<string, MessagePort | undefined>();
  const ask = ({ source, data, ports }: MessageEvent<object>) => {
    if (source !== frame.contentWindow) return;
    const id = `${view} ${++requests}`;
    waiting.set(id, ports[0]);
    model.send({ ...data, id });
  };
  const answer = (reply: Reply, [bytes]: DataView[] = []) => {
    const stream =
      bytes && new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength).slice();
    waiting.get(reply.id)?.postMessage({ ...reply, stream });
    waiting.delete(reply.id);
  };
  addEventListener("message", ask);
  model.on("msg:custom", answer);
  el.append(frame);
  return () => {
    removeEventListener("message", ask);
    model.off("msg:custom", answer);
  };
}

export default { render };
