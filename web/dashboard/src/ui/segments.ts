import { element } from "./dom.ts";

/** Fills `group` with radio buttons. Returns a function that marks a value, or none, as chosen. */
export function segments<Choice>(
  group: HTMLElement,
  choices: Record<string, Choice>,
  onChoose: (choice: Choice) => void,
): (chosen: Choice | undefined) => void {
  const buttons = Object.entries(choices).map(([label, choice]) => {
    const input = element("input", {
      type: "radio",
      name: group.id,
      onchange: () => onChoose(choice),
    });
    group.append(element("label", {}, input, label));
    return { input, choice };
  });
  return (chosen) => {
    for (const { input, choice } of buttons) input.checked = choice === chosen;
  };
}
