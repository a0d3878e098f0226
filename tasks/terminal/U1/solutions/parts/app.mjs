// Draws everything from brief.json: plain boxes with roles, flexbox, and a dialog made by hand.
const brief = await (await fetch("/brief.json")).json();
const make = (tag, attributes, ...children) => {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
};
const box = (role, attributes, ...children) => make("div", { role, ...attributes }, ...children);
const heading = (level, text) => box("heading", { "aria-level": level, tabindex: -1 }, text);
function control(role, text, act) {
  const element = box(role, { tabindex: 0 }, text);
  element.onclick = act;
  element.onkeydown = (event) => {
    if (event.key !== " " && (event.key !== "Enter" || role !== "button")) return;
    event.preventDefault();
    act();
  };
  return element;
}
const places = (n) => [make("b", {}, n), " place", make("span", {}, n === 1 ? "" : "s")];

const HIDE = "Hide full sessions", chosen = new Set(brief.buttons ? ["All"] : []);
const controls = [...brief.options, ...(brief.hideFull ? [HIDE] : [])].map((name) => {
  const radio = brief.buttons && name !== HIDE;
  const element = control(radio ? "button" : "checkbox", name, () => {
    if (radio) brief.options.forEach((option) => chosen.delete(option));
    if (!chosen.delete(name)) chosen.add(name);
    draw();
  });
  return () => (element.setAttribute(radio ? "aria-pressed" : "aria-checked", chosen.has(name)), element);
});
const title = heading(2, brief.programme), list = make("ul", { class: "list" });
const count = make("output", {}), news = make("output", {});

function draw() {
  const any = chosen.has("All") || !brief.options.some((option) => chosen.has(option));
  const shown = brief.sessions.filter(
    (s) => (any || chosen.has(s[brief.facet])) && (s.left || !chosen.has(HIDE)),
  );
  list.replaceChildren(...shown.map((s) => {
    s.button = control("button", "Book", () => book(s));
    s.button.append(make("span", { class: "unseen" }, `: ${s.title}`));
    const facts = make("dl", {}, make("dt", {}, "When"), make("dd", {}, `${s.day}, `, make("time", {}, s.start)),
      make("dt", {}, "Where"), make("dd", {}, s.room));
    const end = s.left ? [make("p", {}, ...places(s.left), " left"), s.button] : ["Full"];
    return make("li", {}, box("article", {}, heading(3, s.title), facts, s.description, ...end));
  }));
  controls.forEach((update) => update());
  setTimeout(() => (count.value = `Showing ${shown.length} of ${brief.sessions.length} sessions.`), 300);
}

function book(session) {
  const limit = Math.min(brief.most, session.left);
  const inputs = ["text", "text", "number"].map((type, n) => make("input", { type, "aria-describedby": `e${n}` }));
  const errors = inputs.map((_, n) => make("p", { id: `e${n}` }));
  const rows = inputs.flatMap((input, n) => [make("label", {}, `${brief.fields[n]} *`, input), errors[n]]);
  const form = make("form", { novalidate: "" }, ...rows, make("button", {}, brief.confirm));
  const dialog = box("dialog", { "aria-modal": true, "aria-label": `Book ${session.title}` }, form);
  const close = () => {
    dialog.remove();
    page.inert = false;
    requestAnimationFrame(() => (session.button.isConnected ? session.button : title).focus());
  };
  dialog.addEventListener("keydown", (event) => event.key === "Escape" && close());
  form.onsubmit = (event) => {
    event.preventDefault();
    const [name, address, number] = inputs.map((input) => input.value.trim());
    const right = [name, /.@./.test(address), /^[1-9]$/.test(number) && number <= limit];
    ["Enter your name.", "Enter an email address.", `Enter a whole number of places, ${limit} at most.`].forEach((error, n) => {
      errors[n].textContent = right[n] ? "" : `⚠ ${error}`;
      inputs[n].setAttribute("aria-invalid", !right[n]);
    });
    if (!right.every(Boolean)) return inputs.find((_, n) => !right[n]).focus();
    session.left -= number;
    news.replaceChildren("Booked ", ...places(Number(number)), ` for “${session.title}”.`);
    draw();
    close();
  };
  page.inert = true;
  document.body.append(dialog);
  setTimeout(() => inputs[0].focus(), 50);
}

const links = make("div", {}, ...brief.links.map((name, n) => make("a", { href: `#part${n}` }, name)));
const menu = control("button", "☰ Menu", () => unfold(links.hidden));
function unfold(open) {
  links.hidden = !open;
  menu.setAttribute("aria-expanded", open);
}
const navigation = box("navigation", { "aria-label": "Main" }, menu, links);
navigation.onkeydown = (event) => {
  if (event.key === "Escape" && !menu.hidden) unfold(false), menu.focus();
};
const panel = box("complementary", { id: "part1", "aria-label": brief.panel },
  heading(2, brief.panel), ...brief.notes.map((note) => make("p", {}, note)));
const split = make("div", { class: "split" },
  make("div", { id: "part0" }, title, ...controls.map((update) => update()), count, news, list), panel);
const page = make("div", {},
  make("a", { href: "#content", class: "skip" }, "Skip to content"),
  box("banner", {}, navigation),
  box("main", { id: "content", tabindex: -1 }, heading(1, brief.event),
    make("img", { src: "/img/bench.svg", alt: brief.alt }), split),
  box("contentinfo", { id: "part2" }, brief.footer));

let current;
function arrange() {
  const layout = brief.layouts.findLast((candidate) => candidate.from <= innerWidth);
  if (layout === current) return;
  current = layout;
  list.style.setProperty("--columns", layout.columns);
  split.style.flexDirection = { below: "column", left: "row-reverse", right: "row" }[layout.panel];
  panel.style.width = layout.panel === "below" ? "" : `${brief.panelWidth}px`;
  menu.hidden = layout.nav !== "menu";
  unfold(menu.hidden);
}
addEventListener("resize", arrange);
document.title = brief.event;
document.body.append(page);
arrange();
draw();
