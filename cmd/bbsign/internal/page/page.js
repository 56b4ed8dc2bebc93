// Keeps the page up to date, and posts its buttons and forms without leaving it.

const pollMs = 500;
const byId = (id) => document.getElementById(id);

// What the server last sent for each element, before anyone opened or focused it.
const sent = new WeakMap();
for (const child of document.querySelectorAll("[data-live] > *")) sent.set(child, child.outerHTML);

// update replaces only the children that changed, so the others keep their selection and focus.
function update(region, fresh) {
  const wanted = [...fresh.children].map((child) => {
    const shown = byId(child.id);
    if (shown && sent.get(shown) === child.outerHTML) return shown;
    sent.set(child, child.outerHTML);
    if (shown?.open) child.open = true;
    return child;
  });
  for (const child of [...region.children]) if (!wanted.includes(child)) child.remove();
  wanted.forEach((child, i) => {
    if (region.children[i] !== child) region.insertBefore(child, region.children[i] ?? null);
  });
}

let asked = 0;
let applied = 0;
async function refresh() {
  const turn = ++asked;
  const html = await fetch(location.href).then((answer) => (answer.ok ? answer.text() : null)).catch(() => null);
  if (turn < applied) return;
  applied = turn;
  byId("offline").hidden = html !== null;
  if (html === null) return;
  const fresh = new DOMParser().parseFromString(html, "text/html");
  for (const region of document.querySelectorAll("[data-live]")) update(region, fresh.getElementById(region.id));
}

let noticeTimer;
function notify(text, failed) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.classList.toggle("failed", failed);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => (notice.textContent = ""), failed ? 8000 : 3000);
}

async function post(button, url, body) {
  if (button.ariaBusy) return false;
  button.ariaBusy = "true";
  try {
    const answer = await fetch(url, { method: "POST", body });
    notify(await answer.text(), !answer.ok);
    return answer.ok;
  } catch {
    notify("The emulator is not running.", true);
    return false;
  } finally {
    button.ariaBusy = null;
    refresh();
  }
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.post) post(target, target.dataset.post);
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  if (await post(form.querySelector("button"), form.action, new URLSearchParams(new FormData(form)))) form.reset();
});

byId("search").addEventListener("input", ({ target }) => {
  history.replaceState(null, "", "?" + new URLSearchParams({ q: target.value }));
  refresh();
});

for (;;) {
  await new Promise((resolve) => setTimeout(resolve, pollMs));
  if (!document.hidden) await refresh();
}
