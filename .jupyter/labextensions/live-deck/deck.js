// Start Deck: show a notebook's own cells as slides. JupyterLab loads this file as it stands.
"use strict";
{
  const STYLES = new URL("deck.css", document.currentScript.src);
  const FORWARD = ["PageDown", "ArrowRight", "ArrowDown", " "];
  const BACK = ["PageUp", "ArrowLeft", "ArrowUp"];
  const BLANK = ["b", "B", "."];
  const CONTROLS = ".jp-OutputArea :is(.noUi-handle, select, input, textarea, button)";
  const TYPING = ".cm-editor, textarea, input:not([type=checkbox])";
  const HEADING = /^#{2,4} /m;
  const OPENING_HEADING = /^\s*#{1,4} /;

  const slideType = cell => cell.model.getMetadata("slideshow")?.slide_type;
  const isCode = cell => cell.model.type == "code";
  const prose = cell => (cell.model.type == "markdown" ? cell.model.sharedModel.getSource() : "");
  const hidesCode = cell =>
    cell.inputHidden || cell.model.getMetadata("tags")?.includes("hide-input-on-slide");

  /** What each key press shows. These are the rules of tools/decks/slides.py. */
  function stepsOf(cells) {
    const steps = [];
    let slide, lastHeading;
    for (const cell of cells) {
      const type = slideType(cell);
      if (type == "skip" || type == "notes") continue;
      if (!slide || type == "slide" || type == "subslide") {
        const repeats = type == "subslide" && !OPENING_HEADING.test(prose(cell));
        slide = { number: (slide?.number ?? 0) + 1, cells: [], heading: repeats && lastHeading };
        steps.push({ slide, shown: [] });
      } else if (type == "fragment") {
        steps.push({ slide, shown: [...slide.cells] });
      }
      slide.cells.push(cell);
      steps.at(-1).shown.push(cell);
      if (HEADING.test(prose(cell))) lastHeading = cell;
    }
    return steps;
  }

  /** One showing of a notebook. It keeps its own place, whichever cell JupyterLab makes active. */
  class Deck {
    constructor(panel, actions) {
      this.panel = panel;
      this.notebook = panel.content;
      this.actions = actions;
      this.running = new AbortController();
    }

    start(cellIndex) {
      this.windowing = this.notebook.notebookConfig.windowingMode;
      this.setWindowing("none"); // or cells that are far down the notebook would not be drawn
      this.notebook.deselectAll();
      this.panel.addClass("deck");
      document.body.classList.add("presenting");
      this.addButtons();
      // On the body, we hear a key before the cells do, and can keep it from JupyterLab's shortcuts.
      const listen = (type, capture, handler) =>
        document.body.addEventListener(
          type,
          event => this.owns(event.target) && handler.call(this, event),
          { capture, signal: this.running.signal },
        );
      listen("keydown", true, this.onKey);
      listen("keydown", false, this.keepFromShortcuts);
      listen("dblclick", true, this.onDoubleClick);
      listen("mousedown", true, this.onMouseDown);
      for (const type of ["contextmenu", "cut", "paste"]) listen(type, true, this.keepFromNotebook);

      const earlier = this.notebook.widgets.slice(0, cellIndex + 1);
      this.show(stepsOf(earlier).length - 1);
    }

    stop() {
      this.running.abort();
      this.buttons.remove();
      document.body.classList.remove("presenting");
      if (this.panel.isDisposed) return;
      this.panel.removeClass("deck");
      this.panel.removeClass("deck-blank");
      for (const cell of this.notebook.widgets) {
        delete cell.node.dataset.deck;
        if (cell.inputArea) cell.inputArea.node.inert = false;
      }
      this.setWindowing(this.windowing);
      requestAnimationFrame(() => this.notebook.activeCell?.node.scrollIntoView());
    }

    setWindowing(windowingMode) {
      this.notebook.notebookConfig = { ...this.notebook.notebookConfig, windowingMode };
    }

    addButtons() {
      const button = (textContent, title, onclick) =>
        Object.assign(document.createElement("button"), { textContent, title, onclick });
      this.counter = document.createElement("output");
      this.buttons = Object.assign(document.createElement("nav"), { className: "deck-buttons" });
      this.buttons.append(
        button("‹", "Previous slide", () => this.show(this.place - 1)),
        this.counter,
        button("›", "Next slide", () => this.show(this.place + 1)),
        button("×", "Stop Deck (Shift+Esc)", () => this.stop()),
      );
      this.panel.node.append(this.buttons);
    }

    show(place) {
      const steps = stepsOf(this.notebook.widgets);
      this.place = Math.max(0, Math.min(place, steps.length - 1));
      const { slide, shown } = steps[this.place];
      this.shown = shown;
      this.stopEditing();
      for (const cell of this.notebook.widgets) {
        const roles = [];
        if (cell == slide.heading) roles.push("heading");
        if (slide.cells.includes(cell)) roles.push(shown.includes(cell) ? "shown" : "waiting");
        if (isCode(cell) && hidesCode(cell)) roles.push("no-code");
        cell.node.dataset.deck = roles.join(" ");
      }
      for (const cell of slide.cells) if (prose(cell)) cell.rendered = true;
      this.notebook.activeCellIndex = this.notebook.widgets.indexOf(shown[0]);
      this.notebook.viewportNode.scrollTop = 0;
      this.panel.removeClass("deck-blank");
      this.counter.value = `${slide.number} / ${steps.at(-1).slide.number}`;
    }

    /** Lock all code, so that neither a click nor Tab can put the cursor in it. */
    stopEditing() {
      this.notebook.mode = "command";
      for (const cell of this.notebook.widgets.filter(isCode)) {
        if (cell.inputArea) cell.inputArea.node.inert = true;
      }
      document.activeElement.blur();
    }

    /** False of dialogues and the command palette, which keep their keys. */
    owns(target) {
      return target == document.body || this.panel.node.contains(target);
    }

    onKey(event) {
      const action = this.actionFor(event);
      if (!action) return;
      event.preventDefault();
      event.stopPropagation();
      action();
    }

    actionFor({ key, target, shiftKey, ctrlKey, metaKey, altKey }) {
      const isChord = ctrlKey || metaKey || altKey;
      const nothing = () => {};
      if (key == "F5") return nothing; // a clicker's "play" button would reload the page
      if (key == "Escape") return shiftKey ? () => this.stop() : () => this.stopEditing();
      if (key == "Enter" && (shiftKey || isChord)) return () => this.runSlide();
      if (target.closest(TYPING) && !key.startsWith("Page")) {
        return target.closest(".cm-editor") && this.wouldLeaveEditor(key) ? nothing : null;
      }
      if (isChord || (target.matches(CONTROLS) && key.startsWith("Arrow"))) return null;
      if (key == " " && target.matches("input, select")) return null;
      if (key == " " && shiftKey) return () => this.show(this.place - 1);
      if (FORWARD.includes(key)) return () => this.show(this.place + 1);
      if (BACK.includes(key)) return () => this.show(this.place - 1);
      if (BLANK.includes(key)) return () => this.panel.toggleClass("deck-blank");
      if (key == "Tab") return () => this.focusControl(shiftKey ? -1 : 1);
      if (key.toLowerCase() == "f") return () => document.documentElement.requestFullscreen();
      return null;
    }

    /** At either end of the code, an arrow would open the next cell, which may be out of sight. */
    wouldLeaveEditor(key) {
      const { editor, model } = this.notebook.activeCell;
      const offset = editor.getOffsetAt(editor.getCursorPosition());
      const end = model.sharedModel.getSource().length;
      return (key == "ArrowUp" && offset == 0) || (key == "ArrowDown" && offset == end);
    }

    /** Outside the editor, JupyterLab gets only its keys for saving and for the command palette. */
    keepFromShortcuts(event) {
      const key = (event.shiftKey ? "Shift+" : "") + event.key.toUpperCase();
      const isAllowed = (event.ctrlKey || event.metaKey) && ["S", "Shift+C"].includes(key);
      if (!isAllowed) this.keepFromNotebook(event);
    }

    keepFromNotebook(event) {
      if (!event.target.closest(".cm-editor")) event.stopPropagation();
    }

    onMouseDown(event) {
      if (event.target.closest(".cm-editor")) return;
      this.stopEditing();
      if (!event.target.closest(".jupyter-widgets")) event.stopPropagation();
    }

    onDoubleClick(event) {
      this.keepFromNotebook(event);
      const input = event.target.closest(".jp-Cell-inputWrapper");
      const cell = this.shown.find(cell => isCode(cell) && cell.node.contains(input));
      if (!cell?.inputArea.node.inert) return;
      cell.inputArea.node.inert = false;
      this.notebook.activeCellIndex = this.notebook.widgets.indexOf(cell);
      this.notebook.mode = "edit";
      cell.editor.focus();
      const { clientX: left, clientY: top } = event;
      cell.editor.setCursorPosition(cell.editor.getPositionForCoordinate({ left, top }));
    }

    focusControl(direction) {
      const controls = this.shown.flatMap(cell => [...cell.node.querySelectorAll(CONTROLS)]);
      const now = controls.indexOf(document.activeElement);
      controls.at(now < 0 ? Math.min(direction, 0) : (now + direction) % controls.length)?.focus();
    }

    runSlide() {
      this.stopEditing();
      this.buttons.classList.add("deck-running");
      this.actions
        .runCells(this.notebook, this.shown.filter(isCode), this.panel.sessionContext)
        .finally(() => this.buttons.classList.remove("deck-running"));
    }
  }

  function addCommands(app, notebooks, palette, actions) {
    let deck;
    const isPresenting = () => Boolean(deck) && !deck.running.signal.aborted;
    const stop = () => isPresenting() && deck.stop();
    const start = cellIndex => {
      stop();
      deck = new Deck(notebooks.currentWidget, actions);
      deck.start(cellIndex);
    };
    const hasSlides = () =>
      notebooks.currentWidget &&
      notebooks.currentWidget == app.shell.currentWidget &&
      stepsOf(notebooks.currentWidget.content.widgets).length > 0;
    const add = (command, label, isEnabled, execute) => {
      app.commands.addCommand(command, { label, isEnabled, execute });
      palette.addItem({ command, category: "Deck" });
    };
    const here = () => notebooks.currentWidget.content.activeCellIndex;
    add("deck:start", "Start Deck", hasSlides, () => start(0));
    add("deck:resume", "Resume Deck at This Cell", hasSlides, () => start(here()));
    add("deck:stop", "Stop Deck", isPresenting, stop);
    app.shell.currentChanged.connect(stop); // as when a link opens another chapter
  }

  // JupyterLab asks an extension for two functions: `init` is handed the packages that it shares,
  // and `get` returns the plugin. A bundler would write these lines, but would need Node.js.
  let packages;
  const load = async name => (await Object.values(packages[name])[0].get())();
  window._JUPYTERLAB ??= {};
  window._JUPYTERLAB["live-deck"] = {
    init: shared => void (packages = shared),
    async get() {
      const { INotebookTracker, NotebookActions } = await load("@jupyterlab/notebook");
      const { ICommandPalette } = await load("@jupyterlab/apputils");
      const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href: STYLES });
      document.head.append(link);
      const plugin = {
        id: "live-deck:plugin",
        autoStart: true,
        requires: [INotebookTracker, ICommandPalette],
        activate: (app, notebooks, palette) => addCommands(app, notebooks, palette, NotebookActions),
      };
      return () => ({ __esModule: true, default: plugin });
    },
  };
}
