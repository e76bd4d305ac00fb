// Ace, as the box of a draft.
ace.config.set("useStrictCSP", true); // its styles come as files

export class Editor {
  constructor(element) {
    this.ace = ace.edit(element, {
      mode: "ace/mode/python",
      theme: { cssClass: "ace-site", cssText: "" },
      newLineMode: "unix",
      tabSize: 4,
      wrap: true,
      useWorker: false,
      showPrintMargin: false,
      showFoldWidgets: false,
      enableKeyboardAccessibility: true, // Esc leaves it, and Enter goes back in
      textInputAriaLabel: element.dataset.label,
    });
    this.ace.renderer.setScrollMargin(10, 10);
    this.ace.renderer.scroller.setAttribute("aria-label", element.dataset.label);
    // These load parts of Ace that bring their own styles, which the site's policy refuses.
    this.ace.commands.removeCommands(["showSettingsMenu", "openCommandPalette", "gotoline", "find", "replace"]);
    this.markers = [];
    this.onChange(() => this.mark([]));
  }

  get() {
    return this.ace.getValue();
  }

  // The first text cannot be undone. Any later one can.
  set(text) {
    if (this.isFilled) {
      const { row, column } = this.ace.getCursorPosition();
      this.ace.setValue(text, -1);
      this.ace.moveCursorTo(row, column);
    } else {
      this.ace.session.setValue(text);
      const row = text.split("\n").findIndex((line) => line.trim() === "raise NotImplementedError");
      if (row >= 0) {
        this.ace.moveCursorTo(row, Infinity);
        this.reveal(row);
      }
    }
    this.isFilled = true;
  }

  focus() {
    this.ace.focus();
  }

  onChange(listener) {
    this.ace.session.on("change", listener);
  }

  // Each error is [line, message].
  mark(errors) {
    const { session } = this.ace;
    if (!errors.length && !this.markers.length) return;
    for (const marker of this.markers) session.removeMarker(marker);
    const rows = [...new Set(errors.map(([line]) => line - 1))];
    this.markers = rows.map((row) => session.addMarker(new ace.Range(row, 0, row, Infinity), "error-line", "fullLine"));
    const once = new Map(errors.map(([line, text]) => [`${line} ${text}`, { row: line - 1, text, type: "error" }]));
    session.setAnnotations([...once.values()]);
    if (rows.length) this.reveal(rows[0]);
  }

  reveal(row) {
    this.ace.resize(true);
    if (!this.ace.isRowFullyVisible(row)) this.ace.scrollToLine(row, true, false);
  }
}
