const $ = (selector) => document.querySelector(selector);
const all = (selector) => [...document.querySelectorAll(selector)];
const places = (count) => `${count} place${count === 1 ? "" : "s"}`;
const cards = all(".card"), fields = all("dialog input"), menu = $("#menu"), dialog = $("dialog");
let booking;

menu.onclick = () => menu.setAttribute("aria-expanded", menu.ariaExpanded !== "true");
$("header").onkeydown = (event) => {
  if (event.key !== "Escape" || menu.ariaExpanded !== "true") return;
  menu.setAttribute("aria-expanded", false);
  menu.focus();
};

function refresh() {
  const chosen = all('#filter [value]:is(:checked, [aria-pressed="true"])').map((c) => c.value);
  for (const card of cards) {
    const left = Number(card.dataset.left);
    const matches = !chosen.length || chosen.includes("All") || chosen.includes(card.dataset.facet);
    card.hidden = !matches || (!left && Boolean($("#hide-full:checked")));
    card.querySelector(".left").textContent = left ? `${places(left)} left` : "Full";
    card.querySelector("button").hidden = !left;
  }
  const shown = cards.filter((card) => !card.hidden).length;
  $("#count").textContent = `Showing ${shown} of ${cards.length} sessions`;
}

$("#filter").onclick = ({ target }) => {
  if (target.matches("button"))
    for (const button of all("#filter button")) button.ariaPressed = button === target;
  refresh();
};

function mark(errors) {
  fields.forEach((field, n) => {
    field.ariaInvalid = Boolean(errors[n]);
    $(`#error-${n}`).textContent = errors[n] || "";
  });
}

for (const card of cards)
  card.querySelector("button").onclick = () => {
    booking = card;
    $("#booking-title").textContent = `Book ${card.querySelector("h3").textContent}`;
    $("form").reset();
    mark([]);
    dialog.showModal();
  };

$("#cancel").onclick = () => dialog.close();
$("form").onsubmit = (event) => {
  event.preventDefault();
  const limit = Math.min(event.target.dataset.most, booking.dataset.left);
  const count = Number(fields[2].value);
  const errors = [
    !fields[0].value.trim() && "Enter your name",
    !/\S@\S/.test(fields[1].value) && "Enter an email address",
    !(Number.isInteger(count) && count >= 1 && count <= limit) && `Enter a whole number of places, ${limit} at most`,
  ];
  mark(errors);
  if (errors.some(Boolean)) return fields[errors.findIndex(Boolean)].focus();
  booking.dataset.left -= count;
  dialog.close();
  refresh();
  $("#booked").textContent = `Booked ${places(count)} for ${booking.querySelector("h3").textContent}`;
  if (booking.dataset.left === "0") $("#programme").focus();
};

refresh();
