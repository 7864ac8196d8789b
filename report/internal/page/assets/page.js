// What a page gains from a script: themes, filters and keys. It reads well
// without one, and this file builds no markup from a result's text.
"use strict";

/** The number of findings that are listed at a time. */
const pageSize = 100;

/** How far below the window's top a finding that was scrolled to may start, in pixels. */
const topMargin = 24;

document.documentElement.classList.add("js");
restoreTheme();
document.addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme")?.addEventListener("click", switchTheme);
  const form = document.getElementById("filters");
  const list = form instanceof HTMLFormElement ? new FindingList(form) : null;
  if (list) document.addEventListener("keydown", (event) => onKey(event, list));
  // The event follows a link within the page as well as Back and Forward.
  window.addEventListener("popstate", () => followAddress(list));
  followAddress(list);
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
    /** @type {HTMLElement | undefined} the finding that the address names */
    this.selected = undefined;
    /** @type {string | undefined} the filters that the list shows, as a query */
    this.query = undefined;

    form.addEventListener("input", () => this.onFilter());
    form.addEventListener("submit", (event) => event.preventDefault());
    form.querySelector("[type=reset]")?.addEventListener("click", () => {
      form.reset();
      this.onFilter();
    });
    document.getElementById("findings")?.addEventListener("focusin", ({ target }) => {
      const finding = target instanceof Element && target.closest(".finding");
      // A link makes its own entry in the history.
      if (finding instanceof HTMLElement && finding !== this.selected && !(target instanceof HTMLAnchorElement)) this.select(finding);
    });
    this.more.addEventListener("click", () => {
      const next = this.matching[this.limit];
      this.list(this.limit + 5 * pageSize);
      next?.querySelector("summary")?.focus();
    });
    // The event does not bubble.
    document.addEventListener("toggle", ({ target }) => {
      if (target instanceof Element && target.matches(".about")) explain(target);
    }, true);
  }

  /** Applies the form. */
  filter() {
    const chosen = [...new FormData(this.form)].map(([name, value]) => [name, String(value)]).filter(([, value]) => value);
    const query = new URLSearchParams(chosen).toString();
    if (query === this.query) return;
    this.query = query;
    this.matching = this.all.filter((finding) => chosen.every(([name, value]) => matches(finding, name, value)));
    this.list(pageSize);
  }

  /** Takes the finding out of the address, since it would win over the filters on a reload. */
  onFilter() {
    this.filter();
    this.select(undefined);
  }

  /** Sets the filters to those in the address. */
  readAddress() {
    this.form.reset();
    for (const [name, value] of new URLSearchParams(location.search)) {
      const field = this.form.elements.namedItem(name);
      if (field instanceof HTMLInputElement || field instanceof HTMLSelectElement) field.value = value;
    }
    this.filter();
  }

  /**
   * Highlights a finding, or none, and keeps it and the filters in the address so that it can be shared.
   * @param {HTMLElement | undefined} finding
   * @param {string} [id] of the finding or one of its steps
   */
  select(finding, id = finding?.id) {
    this.highlight(finding);
    tell("");
    const address = new URL(location.href);
    address.search = this.query ?? "";
    address.hash = id ?? "";
    try {
      history.replaceState(null, "", address);
    } catch {
      // Some browsers forbid this for a file.
    }
  }

  /** @param {HTMLElement | undefined} finding */
  highlight(finding) {
    this.selected?.classList.remove("selected");
    finding?.classList.add("selected");
    this.selected = finding;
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
    if (!this.matching.includes(finding)) {
      this.form.reset();
      this.filter();
    }
    if (!this.listed.includes(finding)) this.listed.push(finding);
    show(finding);
    finding.firstElementChild?.setAttribute("open", "");
  }

  /**
   * Returns the finding that a key acts on: the selected one while it is in view.
   * @returns {HTMLElement | undefined}
   */
  current() {
    const box = this.selected?.getBoundingClientRect();
    return box && box.bottom > 0 && box.top < innerHeight ? this.selected : undefined;
  }

  /**
   * Returns the listed findings' first that reaches below the window's top.
   * @returns {HTMLElement | undefined}
   */
  topmost() {
    const listed = this.matching.filter((finding) => !finding.classList.contains("later"));
    return listed.find((finding) => finding.getBoundingClientRect().bottom > 0) ?? listed.at(-1);
  }

  /**
   * Returns the finding after or before the one in view.
   * @param {number} direction 1 or -1
   * @returns {HTMLElement | undefined}
   */
  neighbour(direction) {
    const from = this.current() ?? this.topmost();
    if (!from) return undefined;
    // One that starts further down the window is itself the next.
    const isAhead = from !== this.current() && direction > 0 && from.getBoundingClientRect().top > topMargin;
    return isAhead ? from : this.matching[this.matching.indexOf(from) + direction];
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
  if (name !== "path") return own.split("\n").includes(value);
  // "./" stands for the repository's root.
  return `./${own}`.toLowerCase().includes(value.trim().toLowerCase().replaceAll("\\", "/"));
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
 * Shows what the address says: its filters, and the finding, "#ID", or the step, "#ID.N".
 * @param {FindingList | null} list is null in a page without findings
 */
function followAddress(list) {
  list?.readAddress();
  list?.highlight(undefined);
  tell("");
  const id = location.hash.slice(1);
  const [findingId] = id.split(".");
  if (!/^(f|fixed)-/.test(findingId)) {
    if (document.activeElement instanceof HTMLElement && document.activeElement.closest(".finding")) document.activeElement.blur();
    return;
  }
  const named = (/** @type {string} */ wanted) => list?.all.find((finding) => finding.id === wanted);
  const finding = named(findingId) ?? named(findingId.replace(/^f-/, "fixed-"));
  if (!list || !finding) {
    tell("The finding that the link names is not in this report. It may have been fixed or edited, or lie in code that this run did not analyse.");
    return;
  }
  list.reveal(finding);
  const target = document.getElementById(id) ?? finding;
  list.select(finding, target.id);
  if (target === finding) focusFinding(finding);
  else focusStep(target);
}

/** @param {string} text about the link that was followed, or "" for nothing */
function tell(text) {
  const notice = document.getElementById("missing");
  if (!notice) return;
  notice.textContent = text;
  notice.hidden = !text;
  if (text) notice.scrollIntoView({ block: "nearest" });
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
  const current = list.current() ?? list.topmost();
  switch (event.key) {
    case "j":
    case "k": {
      const next = list.neighbour(event.key === "j" ? 1 : -1);
      if (!next) return;
      const index = list.matching.indexOf(next);
      if (index === list.limit) list.list(index + pageSize);
      list.reveal(next);
      list.select(next);
      focusFinding(next);
      break;
    }
    case "n":
    case "p": {
      if (!current) return;
      list.reveal(current);
      const steps = /** @type {HTMLElement[]} */ ([...current.querySelectorAll(".step")]);
      const next = steps[steps.findIndex((step) => step.contains(focused)) + (event.key === "n" ? 1 : -1)];
      if (!next) break;
      list.select(current, next.id);
      focusStep(next);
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
