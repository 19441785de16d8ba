"use strict";
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const byID = (id) => document.getElementById(id);

function offerTheme(button) {
  const root = document.documentElement;
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches);
  const label = () => (button.textContent = isDark() ? "Light" : "Dark");
  button.addEventListener("click", () => {
    root.dataset.theme = isDark() ? "light" : "dark";
    label();
  });
  label();
  button.hidden = false;
}

// offerFilters returns a function that clears them.
function offerFilters(query, lane) {
  const groups = all(".group").map((element) => ({ element, tasks: all(".task", element), wasOpen: element.open }));
  const apply = () => {
    const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
    const filtering = words.length > 0 || lane.value !== "";
    let matches = 0;
    for (const { element, tasks, wasOpen } of groups) {
      for (const task of tasks) {
        const text = words.length > 0 ? task.textContent.toLowerCase() : "";
        task.hidden = (lane.value !== "" && task.dataset.lane !== lane.value) || !words.every((word) => text.includes(word));
        matches += task.hidden ? 0 : 1;
      }
      element.hidden = tasks.every((task) => task.hidden);
      element.open = filtering || wasOpen;
    }
    byID("matches").textContent = filtering ? `${matches} found` : "";
  };
  query.addEventListener("input", apply);
  lane.addEventListener("change", apply);
  document.addEventListener("keydown", (event) => {
    if (event.key === "/" && event.target !== query && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      query.focus();
    }
  });
  byID("filters").hidden = false;
  return () => {
    query.value = lane.value = "";
    apply();
  };
}

// A link to a task opens its proof, and takes the keyboard there.
function followLinks(clearFilters) {
  const reveal = (hash) => {
    const task = byID(decodeURIComponent(hash.slice(1)));
    if (!task?.matches(".task")) return;
    if (task.hidden) clearFilters();
    task.open = task.parentElement.open = true;
    task.scrollIntoView();
    task.firstElementChild.focus({ preventScroll: true });
  };
  // The browser moves the focus itself as it follows a link, so this comes after.
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (link) setTimeout(reveal, 0, link.hash);
  });
  addEventListener("hashchange", () => reveal(location.hash));
  addEventListener("load", () => reveal(location.hash));
}

// trace lights a box with those that it waits for and those that wait for it, through any junction between.
function trace(canvas, box) {
  for (const lit of all(".near", canvas)) lit.classList.remove("near");
  canvas.classList.toggle("tracing", Boolean(box));
  if (!box) return;
  const wires = all("path", canvas);
  const anchorOf = (link) => decodeURIComponent(link.hash.slice(1));
  const near = new Set([anchorOf(box)]);
  const follow = (anchor, start, end) => {
    for (const wire of wires.filter((each) => each.dataset[start] === anchor)) {
      wire.classList.add("near");
      near.add(wire.dataset[end]);
      if (wire.dataset[end].startsWith("junction-")) follow(wire.dataset[end], start, end);
    }
  };
  follow(anchorOf(box), "from", "to");
  follow(anchorOf(box), "to", "from");
  for (const other of all(".box", canvas)) other.classList.toggle("near", near.has(anchorOf(other)));
}

// The graph is one stop for Tab. Up and down move within a wave, left and right between waves.
function offerGraph(viewport) {
  const canvas = viewport.firstElementChild;
  const boxes = all(".box", canvas);
  if (boxes.length === 0) return;
  let current = boxes.find((box) => !box.matches(".proven, .checked, .overridden, .waived, .manual, .stale, .unproven, .optional")) ?? boxes[0];
  for (const box of boxes) box.tabIndex = box === current ? 0 : -1;
  const wave = (step) => boxes.filter((box) => Number(box.dataset.wave) === Number(current.dataset.wave) + step);
  const nearest = (others) => others.sort((a, b) => Math.abs(a.offsetTop - current.offsetTop) - Math.abs(b.offsetTop - current.offsetTop))[0];
  const moves = {
    ArrowUp: () => wave(0)[wave(0).indexOf(current) - 1],
    ArrowDown: () => wave(0)[wave(0).indexOf(current) + 1],
    ArrowLeft: () => nearest(wave(-1)),
    ArrowRight: () => nearest(wave(1)),
    Home: () => boxes[0],
    End: () => boxes.at(-1),
  };
  canvas.addEventListener("keydown", (event) => {
    if (!moves[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    moves[event.key]()?.focus();
  });
  canvas.addEventListener("focusin", (event) => {
    current.tabIndex = -1;
    current = event.target;
    current.tabIndex = 0;
    trace(canvas, current);
  });
  canvas.addEventListener("mouseover", (event) => trace(canvas, event.target.closest(".box")));
  for (const leaving of ["focusout", "mouseleave"]) canvas.addEventListener(leaving, () => trace(canvas, null));

  viewport.scrollTop = current.offsetTop - viewport.clientHeight / 3;
  const expand = byID("expand");
  expand.hidden = viewport.scrollHeight <= viewport.clientHeight;
  expand.addEventListener("click", () => expand.setAttribute("aria-pressed", viewport.classList.toggle("whole")));
}

offerTheme(byID("theme"));
if (byID("tasks")) {
  followLinks(offerFilters(byID("query"), byID("lane")));
  offerGraph(document.querySelector(".viewport"));
}
