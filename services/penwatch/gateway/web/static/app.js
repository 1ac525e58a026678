// Pages are whole without this. It keeps them fresh, shows the live picture, and posts forms so
// that a refusal leaves what was typed in place.

const PATIENCE_MS = 30_000;
const SLOW_BODY_MS = 1000;
const parsed = (html) => new DOMParser().parseFromString(html, "text/html");
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? "" : ".");

function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

function once(target, event) {
  return new Promise((resolve) => target.addEventListener(event, resolve, { once: true }));
}

async function inSight() {
  while (document.hidden) await once(document, "visibilitychange");
}

let slowLink = false;

async function fetched(address) {
  const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 401) location.reload();
  if (!response.ok) throw new Error(response.status);
  const began = performance.now();
  const html = await response.text();
  if (performance.now() - began > SLOW_BODY_MS) slowLink = true;
  return parsed(html);
}

// What the server last sent for each part, so that one which has not changed is left alone.
const sent = new Map([...document.querySelectorAll("[data-fresh]")].map((e) => [e.id, e.outerHTML]));
let freshAt = new Date();
let turn = 0;

function swap(old, fresh) {
  const focused = old.contains(document.activeElement) && document.activeElement;
  const keyOf = (e) => e.id || e.href || e.closest("form, details")?.id || e.form?.action + e.value;
  for (const details of old.querySelectorAll("details[id][open]")) {
    fresh.querySelector(`#${details.id}`)?.setAttribute("open", "");
  }
  old.replaceWith(fresh);
  if (focused) {
    const controls = [...fresh.querySelectorAll("a[href], button, summary")];
    fresh.tabIndex = -1;
    (controls.find((e) => keyOf(e) === keyOf(focused)) ?? fresh).focus({ preventScroll: true });
  }
}

async function refresh() {
  const offline = document.getElementById("offline");
  const mine = ++turn;
  try {
    const page = await fetched(location.href);
    if (document.querySelector("[data-failed]")) return location.reload();
    if (mine !== turn) return;
    document.title = page.title;
    document.body.dataset.every = page.body.dataset.every;
    for (const [id, html] of sent) {
      const fresh = page.getElementById(id);
      if (fresh && fresh.outerHTML !== html) {
        sent.set(id, fresh.outerHTML);
        swap(document.getElementById(id), fresh);
      }
    }
    freshAt = new Date();
    offline.hidden = true;
  } catch (error) {
    const time = freshAt.toLocaleTimeString([], { timeStyle: "short" });
    const cause = error.message === "404" ? "This has been removed." : "Penwatch does not answer.";
    offline.textContent = `${cause} What you see is from ${time}.`;
    offline.hidden = !sent.size;
  }
}

async function keepFresh() {
  while (+document.body.dataset.every) {
    await sleep(1000 * document.body.dataset.every);
    await inSight();
    await refresh();
  }
}

// One request at a time, so that a slow link gets fewer, smaller pictures and not a backlog.
async function showLive(live) {
  const pause = live.querySelector(".pause");
  let paused = false;
  let onScreen = true;
  let after = "";
  const hold = (text) => {
    live.classList.add("held");
    live.querySelector(".caption").textContent = text;
  };
  new IntersectionObserver((seen) => (onScreen = seen.at(-1).isIntersecting)).observe(live);
  pause.onclick = () => {
    paused = !paused;
    pause.textContent = paused ? "Resume" : "Pause";
    hold(paused ? "Paused" : "Resuming…");
  };
  for (;;) {
    let restMs = 500;
    if (!paused && (onScreen || !after)) {
      try {
        const address = `${live.dataset.live}?small=${slowLink}${after}`;
        const fresh = (await fetched(address)).body.firstElementChild;
        const [picture, old] = [document.adoptNode(fresh), live].map((e) => e.querySelector("img"));
        const same = after === `&after=${fresh.dataset.time}`;
        if (picture && !same) await picture.decode();
        if (!paused) {
          if (picture && same) picture.replaceWith(old);
          live.firstElementChild.replaceWith(fresh);
          live.classList.remove("held");
          pause.hidden = !picture;
          after = `&after=${fresh.dataset.time}`;
        }
        if (!("flowing" in fresh.dataset)) restMs = 1500;
      } catch {
        if (!paused) hold("Not live: Penwatch does not answer. Trying again.");
        restMs = 3000;
      }
    }
    await sleep(restMs);
    await inSight();
  }
}

const toast = Object.assign(document.createElement("p"), { className: "toast", role: "status" });

function say(text) {
  toast.textContent = text;
  setTimeout(() => (toast.textContent = ""), 3000);
}

function complain(form, button, text) {
  const error = Object.assign(document.createElement("p"), { className: "error", role: "alert" });
  error.textContent = sentence(text);
  if (button?.parentNode.matches(".stack")) button.before(error);
  else form.append(error);
  error.scrollIntoView({ block: "nearest" });
}

async function post(form, button) {
  form.querySelector(".error")?.remove();
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.action, {
      method: "POST",
      headers: { Accept: "application/json" },
      body: new URLSearchParams(new FormData(form, button)),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    const answer = await response.json();
    if (!response.ok) {
      complain(form, button, answer.detail);
    } else if (form.dataset.stay) {
      await refresh();
      say(form.dataset.stay);
    } else {
      const verb = form.action.split("/").at(-1);
      if (!verb.startsWith("sign-")) sessionStorage.saved = verb === "remove" ? "Removed." : "Saved.";
      return location.assign(answer.location);
    }
  } catch {
    complain(form, button, "Penwatch did not answer. What you entered is still here: try again");
  }
  form.ariaBusy = null;
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || form.method !== "post" || "plain" in form.dataset) return;
  event.preventDefault();
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return;
  post(form, event.submitter);
});

function useSignInLink() {
  const form = document.getElementById("sign-in");
  if (!form || !location.hash) return;
  form.elements.secret.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname + location.search);
  // Somebody else's link must not swap a signed-in user's session unasked.
  if (!("signedIn" in form.dataset)) form.requestSubmit(form.querySelector("button"));
}

addEventListener("hashchange", useSignInLink);
addEventListener("pageshow", (event) => event.persisted && location.reload());
useSignInLink();
keepFresh();
document.body.append(toast);
if (sessionStorage.saved) say(sessionStorage.saved);
delete sessionStorage.saved;
document.querySelectorAll("[data-live]").forEach(showLive);
document.querySelector("[data-print]")?.addEventListener("click", () => print());
document.querySelector("[data-select]")?.select();
const zone = document.querySelector("[name=time_zone]");
if (zone) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
