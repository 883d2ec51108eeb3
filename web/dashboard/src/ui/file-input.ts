import { byId } from "./dom.ts";

/** Calls `open` with a file that is picked, or dropped anywhere on the page. */
export function onFileChosen(open: (file: File) => void): void {
  const picker = byId<HTMLInputElement>("file");
  picker.onchange = () => {
    const file = picker.files?.[0];
    picker.value = ""; // So that the same file can be picked again.
    if (file) open(file);
  };

  const hint = byId("drop-hint");
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    hint.hidden = false;
  });
  hint.ondragleave = () => (hint.hidden = true);
  addEventListener("drop", (event) => {
    hint.hidden = true;
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    open(file);
  });
}
