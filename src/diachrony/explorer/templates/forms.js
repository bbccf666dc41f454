// Going back must not bring back boxes that were changed after the page was drawn.
addEventListener("pageshow", ({persisted}) => persisted && location.reload());

function boxesOf(form) {
  return [...form.elements].filter(box => box.name && box.matches("input:not([type=hidden]), select, textarea"));
}

function drawnValue(box) {
  return box.options ? ([...box.options].find(each => each.defaultSelected) ?? box.options[0]).value : box.defaultValue;
}

// What is typed into a box or a form with `data-draft` stays in the browser until it is saved.
function draftKey(box) {
  const name = box.closest("[data-draft]")?.dataset.draft;
  return name && JSON.stringify(["draft", name, box.name]);
}

function restoreDrafts(form) {
  for (const box of boxesOf(form).filter(draftKey)) {
    const draft = localStorage.getItem(draftKey(box));
    if (draft === null || draft === drawnValue(box)) continue;
    box.value = draft;
    const saved = drawnValue(box) ? ` Saved is: ${drawnValue(box)}` : "";
    box.after(element("small", {className: "unsaved"}, `Not saved yet.${saved}`));
    box.closest("details")?.setAttribute("open", "");
  }
}

document.querySelectorAll("form").forEach(restoreDrafts);
document.addEventListener("input", ({target: box}) => {
  if (!draftKey(box)) return;
  if (box.value === drawnValue(box)) localStorage.removeItem(draftKey(box));
  else localStorage.setItem(draftKey(box), box.value);
});

function complain(beside, answer) {
  const alert = element("p", {className: "error complaint", role: "alert", textContent: answer.error});
  if (answer.html) alert.innerHTML = answer.html;
  beside.after(alert);
  alert.scrollIntoView({block: "nearest"});
}

// Sends the boxes that were changed, with what they held. After a refusal the page stays as it is.
async function post(form, button, action, subject) {
  if (form.ariaBusy) return null;
  form.ariaBusy = "true";
  document.querySelectorAll(".complaint").forEach(each => each.remove());
  const changed = boxesOf(form).filter(box => box.value !== drawnValue(box));
  const values = read => Object.fromEntries(changed.map(box => [box.name, read(box)]));
  const body = JSON.stringify({action, subject, typed: values(box => box.value), seen: values(drawnValue)});
  const answer = await ask(location.href, {method: "POST", body});
  form.ariaBusy = null;
  if (answer.error) return complain(button.closest("p, .boxes") ?? button, answer);
  for (const box of changed.filter(draftKey)) localStorage.removeItem(draftKey(box));
  return answer;
}

document.addEventListener("submit", async event => {
  const {target: form, submitter: button} = event;
  if (!button?.dataset.action) return;
  event.preventDefault();
  const answer = await post(form, button, button.dataset.action, button.value);
  if (!answer) return;
  if (button.dataset.action === "export") {
    // A download leaves the page as it is, and its notes are saved by now.
    for (const box of boxesOf(form)) box.defaultValue = box.value;
    form.querySelectorAll(".unsaved").forEach(each => each.remove());
  }
  const here = new URL(location.href), next = new URL(answer.next ?? here, here);
  if (next.pathname + next.search === here.pathname + here.search) location.reload();
  else location.assign(next);
});

// A message names a box by a link to it.
function focusBox() {
  const box = location.hash.startsWith("#box-") && document.getElementById(location.hash.slice(1));
  if (!box) return;
  box.closest("details")?.setAttribute("open", "");
  box.focus();
  history.replaceState(null, "", location.pathname + location.search);
}

addEventListener("hashchange", focusBox);
focusBox();
