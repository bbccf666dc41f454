// A press of Pin asks for a note. In a document, the words that are selected are pinned.
function offerPins(dialog) {
  const form = dialog.querySelector("form"), cancel = form.querySelector("button.quiet");

  function askForNote(kind, subject, done) {
    form.querySelector(".what").textContent = `Pin this ${kind}`;
    form.querySelectorAll(".unsaved, .complaint").forEach(each => each.remove());
    form.dataset.draft = `${location.pathname} ${subject}`;
    form.reset();
    restoreDrafts(form);
    form.onsubmit = async event => {
      event.preventDefault();
      if (!(await post(form, cancel, kind, subject))) return;
      dialog.close();
      done();
    };
    dialog.showModal();
  }

  cancel.onclick = () => dialog.close();
  document.addEventListener("click", ({target: button}) => {
    if (button.dataset?.pin) askForNote(button.dataset.pin, button.value, () => (button.ariaPressed = "true"));
  });

  const text = document.querySelector(".document"), button = document.getElementById("pin-selection");
  if (!text) return;
  const selected = () => {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    return range?.toString().trim() && text.contains(range.commonAncestorContainer) ? range : null;
  };
  document.addEventListener("selectionchange", () => (button.hidden = !selected()));
  button.onmousedown = event => event.preventDefault();
  button.onclick = () => {
    const range = selected(), before = new Range();
    before.setStart(text, 0);
    before.setEnd(range.startContainer, range.startOffset);
    // Offsets count characters, and a string's length counts some of them twice.
    const offset = Number(text.dataset.first) + [...before.toString()].length;
    askForNote("passage", JSON.stringify([text.dataset.id, offset, range.toString()]), () => getSelection().empty());
  };
}

if (document.getElementById("pinning")) offerPins(document.getElementById("pinning"));
