import { addressOf, currentTab } from "./address.ts";
import { byId } from "./dom.ts";

/** Shows the elements whose `data-views` names the address's tab. */
export function startTabs(): void {
  const links = [...byId("tabs").querySelectorAll("a")];
  function show() {
    const current = links.find((link) => link.hash === `#${currentTab()}`) ?? links[0];
    for (const link of links) link.ariaCurrent = link === current ? "page" : null;
    for (const part of document.querySelectorAll<HTMLElement>("[data-views]")) {
      const isShown = part.dataset.views?.split(" ").includes(current?.hash.slice(1) ?? "");
      part.classList.toggle("elsewhere", !isShown);
    }
    scrollTo(0, 0);
  }
  for (const link of links) {
    link.onclick = (event) => {
      event.preventDefault();
      location.hash = addressOf(link.hash.slice(1));
    };
  }
  addEventListener("hashchange", show);
  show();
}
