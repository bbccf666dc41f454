// Dropped or chosen files are sent one by one, each with its path inside the drop.
async function filesIn(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, failed) => entry.file(done, failed))]];
  const reader = entry.createReader(), found = [];
  for (;;) {
    // A folder is listed a hundred entries at a time.
    const entries = await new Promise((done, failed) => reader.readEntries(done, failed));
    if (!entries.length) return found;
    for (const each of entries) found.push(...(await filesIn(each)));
  }
}

async function upload(form, files) {
  const status = form.querySelector("[role=status]"), {upload: address, mostBytes, mostFiles, limit} = form.dataset;
  const refuse = answer => (status.replaceChildren(), complain(status, answer));
  document.querySelectorAll(".complaint").forEach(each => each.remove());
  if (!files.length) return refuse({error: "There is no file in what was dropped."});
  if (files.length > mostFiles || files.reduce((sum, [, file]) => sum + file.size, 0) > mostBytes) {
    return refuse({error: `The limit for a drop is ${limit}. Choose their folder instead.`});
  }
  const top = files[0][0].split("/")[0], isOneFolder = files.every(([path]) => path.startsWith(`${top}/`));
  const url = new URL(address, location.href);
  url.searchParams.set("drop", crypto.randomUUID().slice(0, 8));
  let answer;
  for (const [place, [path, file]] of files.entries()) {
    status.textContent = `Copying ${place + 1} of ${files.length}: ${path}`;
    url.searchParams.set("name", isOneFolder ? path : `texts/${path}`);
    answer = await ask(url, {method: "PUT", body: file});
    if (answer.error) return refuse(answer);
  }
  location.assign(answer.next);
}

function offerDrop(form) {
  form.querySelector("input").onchange = ({target}) => upload(form, [...target.files].map(file => [file.name, file]));
  document.ondragover = event => (event.preventDefault(), form.classList.add("over"));
  document.ondragleave = () => form.classList.remove("over");
  document.ondrop = async event => {
    event.preventDefault();
    form.classList.remove("over");
    const entries = [...event.dataTransfer.items].map(item => item.webkitGetAsEntry()).filter(Boolean);
    upload(form, (await Promise.all(entries.map(filesIn))).flat());
  };
}

if (document.getElementById("drop")) offerDrop(document.getElementById("drop"));
