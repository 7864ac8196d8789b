// What a page gains from a script: themes, filters and keys. It reads well
// without one, and this file builds no markup from a result's text.
"use strict";

/** The number of findings that are listed at a time. */
const pageSize = 100;

document.documentElement.classList.add("js");
restoreTheme();
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme")?.addEventListener("click", switchTheme);
  const form = document.getElementById("filters");
  if (form instanceof HTMLFormElement) {
    const list = new FindingList(form);
    document.addEventListener("keydown", (event) => onKey(event, list));
    window.addEventListener("hashchange", () => followHash(list));
    followHash(list);
  }
});

function restoreTheme() {
  try {
    const theme = localStorage.getItem("diffgate-theme");
    if (theme) document.documentElement.dataset.theme = theme;
  } catch {
    // A sandboxed page has no storage, and follows the system.
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
  try {
    localStorage.setItem("diffgate-theme", dataset.theme);
  } catch {
    // The choice then lasts until the page is closed.
  }
}

/** The findings of a report, of which those that pass the filters are listed. */
class FindingList {
  /** @param {HTMLFormElement} form */
  constructor(form) {
    this.form = form;
    this.all = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".finding")]);
    this.more = /** @type {HTMLElement} */ (document.getElementById("more"));
    this.status = /** @type {HTMLElement} */ (document.getElementById("shown"));
    this.matching = this.all;
    this.listed = this.all.filter((finding) => !finding.classList.contains("later"));
    this.limit = pageSize;

    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = form.elements.namedItem(name);
      if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = value;
    }
    form.addEventListener("input", () => this.filter());
    form.addEventListener("submit", (event) => event.preventDefault());
    form.querySelector("[type=reset]")?.addEventListener("click", () => this.clear());
    this.more.addEventListener("click", () => {
      const next = this.matching[this.limit];
      this.list(this.limit + 5 * pageSize);
      next?.querySelector("summary")?.focus();
    });
    // The event does not bubble.
    document.addEventListener("toggle", ({ target }) => {
      if (target instanceof Element && target.matches(".about")) explain(target);
    }, true);
    this.filter();
  }

  /** Applies the form, and keeps it in the address so that it can be shared. */
  filter() {
    const chosen = [...new FormData(this.form)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value);
    this.matching = this.all.filter((finding) => chosen.every(([name, value]) => matches(finding, name, value)));
    this.list(pageSize);
    const address = new URL(location.href);
    address.search = new URLSearchParams(chosen).toString();
    try {
      history.replaceState(null, "", address);
    } catch {
      // Some browsers forbid this for a file.
    }
  }

  clear() {
    this.form.reset();
    this.filter();
  }

  /**
   * Lists the first findings that match.
   * @param {number} limit
   */
  list(limit) {
    this.limit = limit;
    const listed = new Set(this.matching.slice(0, limit));
    for (const finding of this.listed) finding.classList.toggle("later", !listed.has(finding));
    for (const finding of listed) show(finding);
    this.listed = [...listed];

    const total = this.all.length.toLocaleString("en");
    const left = this.matching.length - listed.size;
    this.status.textContent = this.matching.length === this.all.length ? total : `${this.matching.length.toLocaleString("en")} of ${total} match`;
    this.more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    this.more.hidden = left === 0;
  }

  /**
   * Lists and unfolds a finding, wherever it lies and whatever the filters say.
   * @param {HTMLElement} finding
   */
  reveal(finding) {
    if (!this.matching.includes(finding)) this.clear();
    if (!this.listed.includes(finding)) this.listed.push(finding);
    show(finding);
    finding.firstElementChild?.setAttribute("open", "");
  }
}

/**
 * @param {HTMLElement} finding
 * @param {string} name of a field of the form
 * @param {string} value
 * @returns {boolean}
 */
function matches(finding, name, value) {
  if (name === "q") {
    const text = `${finding.dataset.text} ${finding.dataset.rule}`.toLowerCase();
    return value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }
  const own = finding.dataset[name] ?? "";
  return name === "path" ? own.toLowerCase().includes(value.toLowerCase()) : own.split("\n").includes(value);
}

/**
 * Shows a finding, whose content may have been held back to keep the page quick.
 * @param {HTMLElement} finding
 */
function show(finding) {
  finding.classList.remove("later");
  const deferred = finding.querySelector(":scope > noscript");
  if (deferred) finding.innerHTML = deferred.textContent ?? ""; // the page's own markup, escaped as all else
}

/**
 * Puts a rule's explanation, which the page has once, in place of a finding's link to it.
 * @param {Element} about
 */
function explain(about) {
  const link = about.querySelector(":scope > a");
  const explanation = link && document.querySelector(`${link.getAttribute("href")} .explanation`);
  if (link && explanation) link.replaceWith(explanation.cloneNode(true));
}

/**
 * Goes to the finding, "#ID", or the step, "#ID.N", that the address names.
 * @param {FindingList} list
 */
function followHash(list) {
  const id = location.hash.slice(1);
  const finding = list.all.find((finding) => finding.id === id.split(".")[0]);
  if (!finding) return;
  list.reveal(finding);
  const target = document.getElementById(id) ?? finding;
  if (target === finding) focusFinding(finding);
  else focusStep(target);
}

/** @param {HTMLElement} finding */
function focusFinding(finding) {
  finding.querySelector("summary")?.focus({ preventScroll: true });
  finding.scrollIntoView({ block: "start" });
}

/** @param {HTMLElement} step */
function focusStep(step) {
  step.closest("details")?.setAttribute("open", "");
  step.focus({ preventScroll: true });
  step.scrollIntoView({ block: "nearest" });
}

/**
 * @param {KeyboardEvent} event
 * @param {FindingList} list
 */
function onKey(event, list) {
  const focused = document.activeElement;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (focused instanceof HTMLInputElement || focused instanceof HTMLSelectElement) {
    if (event.key === "Escape" || event.key === "Enter" && focused instanceof HTMLInputElement) focused.blur();
    return;
  }
  const at = list.matching.findIndex((finding) => finding.contains(focused));
  const current = list.matching[Math.max(at, 0)];
  switch (event.key) {
    case "j":
    case "k": {
      const to = at < 0 ? 0 : at + (event.key === "j" ? 1 : -1);
      if (!list.matching[to]) return;
      if (to >= list.limit) list.list(to + pageSize);
      list.reveal(list.matching[to]);
      focusFinding(list.matching[to]);
      break;
    }
    case "n":
    case "p": {
      if (!current) return;
      list.reveal(current);
      const steps = /** @type {HTMLElement[]} */ ([...current.querySelectorAll(".step")]);
      const next = steps[steps.findIndex((step) => step.contains(focused)) + (event.key === "n" ? 1 : -1)];
      if (next) focusStep(next);
      break;
    }
    case "o":
      if (!current) return;
      current.firstElementChild?.toggleAttribute("open");
      current.querySelector("summary")?.focus();
      break;
    case "/":
      list.form.querySelector("input")?.focus();
      break;
    default:
      return;
  }
  event.preventDefault();
}
