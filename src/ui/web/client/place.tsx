// These functions keep the user's place on a page that changes under them, or that they reload.
import { createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { FoldProps } from "../../page/slots.ts";

/** After a reload, the page has this long to grow to its old height. */
const GROWING_MS = 5000;

/** The value is false inside any fold that is closed. */
export const IsShown = createContext(true);

/** Session storage belongs to one tab, and the address tells its runs apart. */
const storageKey = (name: string): string => `${location.search} ${name}`;

export function RememberedDetails({ id, class: name, open = false, children }: FoldProps): VNode {
  const isParentShown = useContext(IsShown);
  const [isOpen, setOpen] = useState(() => (sessionStorage.getItem(storageKey(id)) ?? `${open}`) === "true");
  const remember = (isNowOpen: boolean): void => {
    sessionStorage.setItem(storageKey(id), `${isNowOpen}`);
    setOpen(isNowOpen);
  };
  return (
    <details class={`fold ${name}`} open={isOpen} onToggle={({ currentTarget }) => remember(currentTarget.open)}>
      <IsShown.Provider value={isParentShown && isOpen}>{children}</IsShown.Provider>
    </details>
  );
}

/** When the focused element leaves the page, the nearest part that held it takes the focus. That is never a button. */
export function useKeptFocus(): void {
  useEffect(() => {
    let path: HTMLElement[] = [];
    const note = (event: FocusEvent): void => {
      path = event.composedPath().filter((each) => each instanceof HTMLElement);
    };
    const observer = new MutationObserver(() => {
      if (path[0]?.isConnected !== false || document.activeElement !== document.body) return;
      const part = path.find((each) => each.isConnected && each.matches("details, section, .verdict, main"));
      const target = part?.querySelector<HTMLElement>(":scope > summary") ?? part;
      if (target && target === part) target.tabIndex = -1;
      target?.focus({ preventScroll: true });
    });
    document.addEventListener("focusin", note);
    observer.observe(document.body, { childList: true, subtree: true });
    return () => {
      document.removeEventListener("focusin", note);
      observer.disconnect();
    };
  }, []);
}

/** A browser restores the scroll position too early, while the page is still empty. */
export function keepScrollOverReloads(): void {
  const top = Number(sessionStorage.getItem(storageKey("scroll")));
  sessionStorage.removeItem(storageKey("scroll"));
  addEventListener("pagehide", () => sessionStorage.setItem(storageKey("scroll"), `${scrollY}`));
  if (top === 0) return;
  const observer = new ResizeObserver(() => scrollTo(0, top));
  observer.observe(document.body);
  setTimeout(() => observer.disconnect(), GROWING_MS);
  for (const input of ["wheel", "keydown", "pointerdown"])
    addEventListener(input, () => observer.disconnect(), { once: true });
}
