// From a chart's marks to their pages, by the mouse or the keyboard. `data-link` says where a mark leads.

// How much a step to the side and a step up count in finding the nearest mark.
const NEARNESS = {time: [100, 1], rows: [1, 100], plane: [1, 1]};
const STEPS = {ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1, PageDown: 20, PageUp: -20};

function marksOf(holder, link) {
  const drawn = holder.querySelectorAll(".role-mark:is(.mark-symbol, .mark-rect, .mark-text) > *");
  return [...drawn].filter(mark => mark.__data__?.datum?.[link.fields[0][1]] != null);
}

function nearest(marks, {clientX: x, clientY: y}, along) {
  const [across, up] = NEARNESS[along];
  const distances = marks.map(mark => {
    const {left, right, top, bottom} = mark.getBoundingClientRect();
    // Points of a curve may overlap, so they count by their middles. A bar or a word counts by its edges.
    const side = mark.matches(".mark-symbol > *") ? Math.abs(x - (left + right) / 2) : Math.max(left - x, 0, x - right);
    return Math.hypot(across * Math.round(side), up * Math.max(top - y, 0, y - bottom));
  });
  return marks[distances.indexOf(Math.min(...distances))];
}

function follow(mark, {address, fields, anchor}) {
  const next = new URL(address, location.href), datum = mark.__data__.datum;
  for (const [name, field] of fields) {
    if (datum[field] != null) next.searchParams.set(name, datum[field]);
  }
  next.hash = anchor;
  location.assign(next);
}

function walkWithKeys(holder, link) {
  const said = element("p", {className: "caption", role: "status"});
  holder.after(said);
  let place = -1;
  holder.addEventListener("keydown", event => {
    if (event.target !== holder) return;
    const marks = marksOf(holder, link).filter(mark => !mark.matches(".mark-text > *"));
    if (event.key === "Enter" && marks[place]) return follow(marks[place], link);
    if (!(event.key in STEPS) || !marks.length) return;
    event.preventDefault();
    holder.querySelector(".current")?.classList.remove("current");
    place = Math.min(Math.max(place + STEPS[event.key], 0), marks.length - 1);
    marks[place].classList.add("current");
    said.textContent = Object.entries(marks[place].__data__.tooltip ?? {}).map(pair => pair.join(": ")).join(" · ");
  });
}

// The slider's place is part of the page's state, and so of its downloads and pins.
function keepSlider(holder, view) {
  view.addSignalListener("period", (_, step) => {
    const moved = address => {
      const url = new URL(address);
      url.searchParams.set("slider", step);
      return url;
    };
    history.replaceState(null, "", moved(location.href));
    for (const link of holder.closest("figure").querySelectorAll(".exports a")) link.href = moved(link.href);
    holder.closest("figure").querySelector(".pin").ariaPressed = "false";
  });
}

document.addEventListener("drawn", ({target: holder, detail: view}) => {
  if (!holder.dataset.link) return;
  const link = JSON.parse(holder.dataset.link);
  holder.querySelector("svg").addEventListener("click", event => {
    if (event.target.closest(".role-legend")) return;
    const marks = marksOf(holder, link);
    const mark = marks.includes(event.target) ? event.target : nearest(marks, event, link.along);
    if (mark) follow(mark, link);
  });
  walkWithKeys(holder, link);
  if (holder.querySelector("input[type=range]")) keepSlider(holder, view);
});
