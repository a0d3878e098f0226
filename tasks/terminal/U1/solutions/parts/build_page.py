"""Fills in site/index.html, and adds the brief's layouts to site/page.css."""

import json
from html import escape
from pathlib import Path
from string import Template

brief = json.loads(Path("/tmp/brief.json").read_text())


def card(session):
    s = {key: escape(str(value)) for key, value in session.items()}
    return f"""
<article class="card" data-facet="{s[brief["facet"]]}" data-left="{s["left"]}">
  <h3>{s["title"]}</h3>
  <p class="when">{s["day"]} {s["start"]} · {s["room"]}</p>
  <p>{s["description"]}</p>
  <div class="action">
    <p class="left meta"></p>
    <button aria-label="Book {s["title"]}">Book</button>
  </div>
</article>"""


def control(option):
    if brief["buttons"]:
        pressed = str(option == "All").lower()
        return f'<button value="{option}" aria-pressed="{pressed}">{option}</button>'
    return f'<label><input type="checkbox" value="{option}">{option}</label>'


def field(n, kind):
    return f"""
<label for="field-{n}">{brief["fields"][n]}</label>
<input id="field-{n}" type="{kind}" aria-describedby="error-{n}" required>
<p id="error-{n}" class="error"></p>"""


def rules(layout):
    side, one, menu = f"{brief['panelWidth']}px", "minmax(0, 1fr)", layout["nav"] == "menu"
    tracks = {"below": one, "left": f"{side} {one}", "right": f"{one} {side}"}[layout["panel"]]
    return f"""
@media (min-width: {layout["from"]}px) {{
  .cards {{ grid-template-columns: repeat({layout["columns"]}, {one}); }}
  .columns {{ grid-template-columns: {tracks}; }}
  aside {{ order: {-1 if layout["panel"] == "left" else 0}; }}
  #menu {{ display: {"block" if menu else "none"}; }}
  nav {{ display: {"none" if menu else "flex"}; flex-flow: {"column" if menu else "row"}; }}
  [aria-expanded="true"] + nav {{ display: flex; width: {"100%" if menu else "auto"}; }}
}}"""


hide_full = '<label><input type="checkbox" id="hide-full">Hide full sessions</label>'
targets = zip(("programme", "visit", "contact"), brief["links"])
page = Path("site/index.html")
page.write_text(
    Template(page.read_text()).substitute(
        {key: escape(str(value)) for key, value in brief.items()},
        links="".join(f'<a href="#{target}">{escape(name)}</a>' for target, name in targets),
        filter="".join(map(control, brief["options"])) + hide_full * brief["hideFull"],
        cards="".join(map(card, brief["sessions"])),
        notes="".join(f"<li>{escape(note)}</li>" for note in brief["notes"]),
        fields="".join(field(n, kind) for n, kind in enumerate(("text", "email", "number"))),
    )
)
with open("site/page.css", "a") as styles:
    styles.writelines(map(rules, brief["layouts"]))
