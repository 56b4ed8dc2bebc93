// Keeps the page's data-live parts up to date, and disturbs nothing that the user is at.

const pollMs = 500;

// The browser owns these attributes, so a redraw leaves them alone.
const callbacks = { beforeAttributeUpdated: (name) => name !== "open" && name !== "aria-busy" };

let newRow = null;

// keepInView has a row shown even if the filter or the page would hide it. Null ends that.
export function keepInView(id) {
  newRow = id;
}

// keptRows returns the ids of the rows that are open, have the focus or a busy button, or are new.
function keptRows() {
  const rows = document.querySelectorAll("[data-row]:is([open], :has(> [open], [aria-busy]), :focus-within)");
  return [...rows].map((row) => row.id).concat(newRow ?? []);
}

// holdStill notes where on the screen the user is at work, in each part that scrolls.
// It returns a function that scrolls those places back to where they were.
function holdStill() {
  const columns = [...document.querySelectorAll("main > div")].filter((column) => getComputedStyle(column).overflowY === "auto");
  const top = (element) => element.getBoundingClientRect().top;
  const onScreen = (element) => top(element) < innerHeight && element.getBoundingClientRect().bottom > 0;
  const held = (columns.length ? columns : [document.documentElement]).flatMap((scroller) => {
    const candidates = [":focus-visible, [aria-busy]", "[data-row][open], [data-row] > [open]"].flatMap((at) => [...scroller.querySelectorAll(at)]);
    const anchor = candidates.filter(onScreen).map((at) => at.closest(".card, .delivery") ?? at)[0];
    return anchor ? { scroller, anchor, was: top(anchor) } : [];
  });
  return () => held.forEach(({ scroller, anchor, was }) => anchor.isConnected && scroller.scrollBy(0, top(anchor) - was));
}

function redraw(fresh) {
  const scrollBack = holdStill();
  // If what has the focus goes, as a Sign button does, the part around it takes the focus.
  const focused = [];
  for (let at = document.activeElement; at; at = at.parentElement?.closest("[tabindex]")) focused.push(at);

  for (const part of document.querySelectorAll("[data-live]")) {
    Idiomorph.morph(part, [...fresh.getElementById(part.id).childNodes], { morphStyle: "innerHTML", callbacks });
  }
  if (document.activeElement === document.body) focused.find((at) => at.isConnected)?.focus({ preventScroll: true });
  scrollBack();
}

let asked = 0;
let applied = 0;

export async function refresh() {
  const turn = ++asked;
  const kept = keptRows();
  const params = new URLSearchParams(location.search);
  for (const id of kept) params.append("keep", id);
  const html = await fetch("/?" + params).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
  if (turn < applied) return;
  if (keptRows().some((id) => !kept.includes(id))) return refresh(); // the answer may lack a row that was just opened
  applied = turn;
  document.getElementById("offline").hidden = html !== null;
  if (html !== null) redraw(new DOMParser().parseFromString(html, "text/html"));
}

async function poll() {
  if (!document.hidden) await refresh().catch(reportError);
  setTimeout(poll, pollMs);
}
setTimeout(poll, pollMs);
