// Posts the page's buttons and follows its links without leaving it.

import { keepInView, refresh } from "./live.js";

const byId = (id) => document.getElementById(id);

let noticeTimer;
function notify(text, failed) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), failed ? 10000 : 4000);
}

function confirmed({ confirm, accept }) {
  const dialog = byId("confirm");
  byId("question").textContent = confirm;
  byId("accept").textContent = accept;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

// post does what a button's data-post says, with the fields of its form.
async function post(button) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  if (!button.dataset.confirm || (await confirmed(button.dataset))) await send(button);
  button.ariaBusy = null;
  refresh();
}

async function send({ dataset, form }) {
  const field = form?.querySelector("[data-clear]");
  const sent = field?.value;
  try {
    const answer = await fetch(dataset.post, { method: "POST", body: form && new URLSearchParams(new FormData(form)) });
    const { notice, show } = await answer.json();
    notify(notice, !answer.ok);
    if (show) keepInView(show);
    if (answer.ok && field && field.value === sent) field.value = "";
  } catch {
    notify("The emulator is not running.", true);
  }
}

// A browser that copies a selection turns no-break spaces into plain ones, which breaks a
// signature. So the text goes on the clipboard by hand, which also works without HTTPS.
let toCopy = null;
document.addEventListener("copy", (event) => {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  const within = range?.commonAncestorContainer;
  const exact = (within?.closest ? within : within?.parentElement)?.closest(".exact");
  const text = toCopy ?? (exact && range.toString());
  if (!text) return;
  event.clipboardData.setData("text/plain", text);
  event.preventDefault();
});

function copy(id) {
  toCopy = byId(id).textContent;
  const copied = document.execCommand("copy");
  toCopy = null;
  notify(copied ? "Copied." : "The browser would not copy it. Use Download.", !copied);
}

// showAddress makes the filters and the lists agree with the address.
async function showAddress() {
  const params = new URLSearchParams(location.search);
  for (const filter of document.querySelectorAll("[data-filters]")) filter.value = params.get(filter.name) ?? "";
  keepInView(null);
  await refresh();
}

async function follow(link) {
  history.pushState(null, "", link.search);
  await showAddress();
  if (link.hash) byId(link.hash.slice(1)).focus();
}

// The first click of a double click can redraw the page, so the second could land on anything.
let pressed = null;
function isSecondClick(event) {
  return pressed && event.detail > 0 && Math.hypot(event.x - pressed.x, event.y - pressed.y) < 5 &&
    (event.detail > 1 || event.timeStamp - pressed.timeStamp < 500);
}

document.addEventListener("click", (event) => {
  if (isSecondClick(event)) return event.preventDefault();
  const { target } = event;
  pressed = target.matches("button") ? event : null;
  if (target.dataset.post && !target.form) post(target);
  if (target.dataset.copy) copy(target.dataset.copy);
  if (target.matches("a[href^='?']") && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    follow(target);
  }
});

document.addEventListener("submit", (event) => {
  if (!event.submitter.dataset.post) return;
  event.preventDefault();
  post(event.submitter);
});

// A filter's data-filters names its list, which goes back to its first page.
document.addEventListener("input", ({ target }) => {
  if (!target.dataset.filters) return;
  const params = new URLSearchParams(location.search);
  params.set(target.name, target.value);
  params.delete(target.dataset.filters);
  history.replaceState(null, "", "?" + params);
  keepInView(null);
  refresh();
});

addEventListener("popstate", showAddress);
