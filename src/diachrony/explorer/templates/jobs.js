// The progress of this page's own job, and a line for each job that was left running.
function progressInWords({task, done, total}) {
  return task + (total ? `: ${done.toLocaleString("en")} of ${total.toLocaleString("en")}` : " …");
}

function showOwn(form, job) {
  const bar = form.querySelector("progress");
  form.querySelector("#task").textContent = progressInWords(job);
  if (job.total) bar.value = job.done / job.total; else bar.removeAttribute("value");
  document.getElementById("log")?.replaceChildren(...job.messages.map(message => element("li", {}, message)));
}

// Lines are changed in place, so that a link keeps the focus.
function showOthers(list, jobs) {
  for (const line of [...list.children]) if (!jobs.some(job => job.name === line.dataset.name)) line.remove();
  for (const job of jobs) {
    const line = list.querySelector(`[data-name="${job.name}"]`) ??
      list.appendChild(element("li", {}, element("a", {href: job.address}, job.title), element("span")));
    const outcome = job.failed ? "could not be made. Open it to see why." : "is ready.";
    line.dataset.name = job.name;
    line.className = job.running ? "" : "ready";
    line.lastChild.textContent = job.running ? ` is running. ${progressInWords(job)}` : ` ${outcome}`;
  }
}

async function watchJobs() {
  const list = document.getElementById("jobs"), form = document.querySelector("[data-job]");
  const jobs = await ask("/jobs");
  if (jobs.error) return form && complain(form, jobs);
  const own = jobs.find(job => job.name === form?.dataset.job);
  if (form && !own?.running) return location.reload();
  if (own) showOwn(form, own);
  showOthers(list, jobs.filter(job => job !== own));
  if (jobs.some(job => job.running)) setTimeout(watchJobs, own ? 400 : 1000);
}

if (document.getElementById("jobs")) watchJobs();
