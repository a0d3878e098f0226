// Every page works without this. It follows a run, takes a dropped file, and reads a sign-in link.
"use strict";

function follow(list) {
  const source = new EventSource(list.dataset.follow);
  let waiting = false;

  // The server lays out what is new, so no text from a run is ever made into markup here.
  async function refresh() {
    const reply = await fetch(location.pathname, { headers: { Accept: "text/html" } });
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (next && !part.contains(document.activeElement)) part.replaceChildren(...next.childNodes);
    }
  }

  source.onmessage = () => {
    if (waiting) return;
    waiting = true;
    setTimeout(() => { waiting = false; refresh().catch(() => {}); }, 1000);
  };
  source.addEventListener("end", () => { source.close(); location.reload(); });
}

function takeDrops(zone) {
  const input = zone.querySelector("input");
  zone.addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
  zone.addEventListener("dragleave", () => zone.classList.remove("over"));
  zone.addEventListener("drop", (event) => {
    event.preventDefault();
    input.files = event.dataTransfer.files;
    input.form.requestSubmit();
  });
}

// After the #, a token reaches no server's log.
function signIn(input) {
  if (!location.hash.startsWith("#evl_")) return;
  input.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  input.form.requestSubmit();
}

document.querySelectorAll("[data-follow]").forEach(follow);
document.querySelectorAll(".drop").forEach(takeDrops);
document.querySelectorAll("input[name=token]").forEach(signIn);
