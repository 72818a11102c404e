// Follows work in progress. While <main> has `data-live`, the page is fetched again every so many
// seconds and takes its place, until a page comes without it.

/** @param {HTMLElement} main */
function isInUse(main) {
  const typing = main.contains(document.activeElement) && document.activeElement?.closest("form");
  return document.hidden || Boolean(typing) || getSelection()?.isCollapsed === false;
}

/**
 * Keeps what the reader opened, focused or scrolled to.
 * @param {HTMLElement} main
 * @param {HTMLElement} fresh
 */
function replace(main, fresh) {
  for (const details of fresh.querySelectorAll("details")) {
    const shown = document.getElementById(details.id);
    if (shown instanceof HTMLDetailsElement) details.open = shown.open;
  }
  const focused = main.contains(document.activeElement)
    ? document.activeElement?.getAttribute("href")
    : undefined;
  const offsets = [...main.querySelectorAll(".scroll")].map((area) => area.scrollLeft);
  const atEnd = innerHeight + scrollY >= document.documentElement.scrollHeight - 40;

  main.replaceWith(fresh);

  fresh.querySelectorAll(".scroll").forEach((area, n) => (area.scrollLeft = offsets[n] ?? 0));
  const link = [...fresh.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused);
  link?.focus({ preventScroll: true });
  if (atEnd && fresh.querySelector(".log")) scrollTo(0, document.documentElement.scrollHeight);
}

/** @param {HTMLElement} main */
async function refresh(main) {
  const response = await fetch(location.href);
  if (!response.ok) return;
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!fresh || isInUse(main)) return;
  document.title = page.title;
  if (!fresh.isEqualNode(main)) replace(main, fresh);
}

async function follow() {
  for (let main; (main = document.querySelector("main"))?.dataset.live;) {
    const shown = /** @type {HTMLElement} */ (main);
    await new Promise((resolve) => setTimeout(resolve, 1000 * Number(shown.dataset.live)));
    // A service that is restarting is asked again next time.
    if (!isInUse(shown)) await refresh(shown).catch(() => {});
  }
}

follow();
