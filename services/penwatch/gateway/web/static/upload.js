// Sending a recording, and showing its progress. Only XMLHttpRequest tells how much has been sent.

const [form, panel, stage, detail, cancel, report] = [
  "upload", "progress", "stage", "detail", "cancel", "report",
].map((id) => document.getElementById(id));
const bar = panel.querySelector("progress");
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
const lasting = (s) => (s < 60 ? `${Math.floor(s)} s` : `${Math.floor(s / 60)} min ${Math.floor(s % 60)} s`);
const stay = (event) => event.preventDefault();

function show(heading, text, share) {
  if (stage.textContent !== heading) stage.textContent = heading;
  detail.textContent = text;
  if (Number.isFinite(share)) bar.value = Math.min(share, 1);
  else bar.removeAttribute("value");
}

function fail(text) {
  show("The upload failed", text[0].toUpperCase() + text.slice(1) + ".", 0);
  detail.className = "error";
}

function finish(totals) {
  const skipped = `${lasting(totals.skipped_seconds)} had been recorded before, and stayed as it was.`;
  const recorded = `Recorded ${lasting(totals.recorded_seconds)}.`;
  show("Done", [recorded, ...(totals.skipped_seconds ? [skipped] : []), ...totals.notes].join(" "), 1);
  const address = new URL(report.href);
  const began = new Date(1000 * totals.span.start_s);
  address.searchParams.set("day", began.toLocaleDateString("sv", { timeZone: report.dataset.zone }));
  report.href = address;
  report.hidden = false;
}

form.onsubmit = (event) => {
  event.preventDefault();
  const { file: chosen, start, replace } = form.elements;
  const [file] = chosen.files;
  const request = new XMLHttpRequest();
  // Its duration stays NaN if the browser cannot read the format, and the bar then has no end.
  const video = Object.assign(document.createElement("video"), { preload: "metadata" });
  video.src = URL.createObjectURL(file);
  const lastEvent = () => JSON.parse(request.responseText.match(/(?<=^data: ).*(?=\n)/gm)?.at(-1) ?? "{}");
  const busy = (is) => {
    form.firstElementChild.disabled = is;
    bar.hidden = cancel.hidden = !is;
    (is ? addEventListener : removeEventListener)("beforeunload", stay);
  };

  request.upload.onprogress = ({ loaded, total }) =>
    show("Sending", `${megabytes(loaded)} of ${megabytes(total)} MB`, loaded / total);
  request.onprogress = () => {
    const { read_s: readS, waiting_for: waiting } = lastEvent();
    if (readS === undefined) return;
    const whole = Number.isFinite(video.duration) ? ` of ${lasting(video.duration)}` : "";
    show("Analysing", waiting ? `Waiting: ${waiting}.` : lasting(readS) + whole, readS / video.duration);
  };
  request.onload = () => {
    const isOurs = request.getResponseHeader("Content-Type") === "application/json";
    const last = isOurs ? JSON.parse(request.responseText) : lastEvent();
    if (last.done) finish(last);
    else fail(last.detail ?? `it was broken off, with the status ${request.status}`);
  };
  request.onerror = () => fail("the connection broke. Send it again: nothing is counted twice");
  request.onabort = () => show("Cancelled", "Minutes that had been analysed are kept.", 0);
  request.onloadend = () => {
    busy(false);
    URL.revokeObjectURL(video.src);
  };
  cancel.onclick = () => request.abort();

  const query = new URLSearchParams({ name: file.name, start: start.value, replace: replace.checked });
  request.open("POST", `${form.action}?${query}`);
  request.send(file);
  busy(true);
  detail.className = "";
  report.hidden = true;
  panel.hidden = false;
  show("Sending", "", 0);
  panel.scrollIntoView({ block: "nearest" });
};
