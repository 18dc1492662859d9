// Brings each figure on the page to life. Its frames were drawn when the site was built.
// A frame holds only the pixels that differ from the still, and is painted over it.
(() => {
  "use strict";

  const PLAY_MS = 120;
  const NEAR = "800px 0px";

  // Until the reader does something, only this many bytes of frames are loaded.
  let bytesToSpare = 500_000;
  const readerActs = new Promise((resolve) => {
    for (const type of ["scroll", "pointerdown", "keydown", "focusin"]) {
      addEventListener(type, resolve, { capture: true, once: true, passive: true });
    }
  });

  function loadFrames(address) {
    return new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.src = address;
      script.onload = () => resolve(script.frames);
      script.onerror = reject;
      document.head.append(script);
    });
  }

  function decode(base64) {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return createImageBitmap(new Blob([bytes], { type: "image/webp" }));
  }

  function watch(element, rootMargin, told) {
    const observer = new IntersectionObserver(
      (entries) => told(entries.at(-1).isIntersecting),
      { rootMargin },
    );
    observer.observe(element);
  }

  /** A slider or a menu. Its value is a position in its list of texts. */
  class Control {
    constructor(row) {
      this.input = row.querySelector("input, select");
      this.readout = row.querySelector(".live-value");
      this.playButton = row.querySelector(".live-play");
      this.texts = this.readout
        ? JSON.parse(this.input.dataset.texts)
        : [...this.input.options].map((option) => option.text);
      const longest = Math.max(4, ...this.texts.map((text) => text.length));
      this.readout?.style.setProperty("min-width", `${longest}ch`);
      this.say(this.position);
    }

    get position() {
      return Number(this.input.value);
    }

    get isAtEnd() {
      return this.position === this.texts.length - 1;
    }

    /** Say which value the picture shows. */
    say(position) {
      this.shown = position;
      if (this.readout) this.readout.textContent = this.texts[position];
      this.describe();
    }

    describe() {
      if (this.readout) this.input.setAttribute("aria-valuetext", this.texts[this.position]);
    }
  }

  class MovingFigure {
    constructor(figure) {
      this.figure = figure;
      this.still = figure.querySelector("img");
      this.status = figure.querySelector(".live-status");
      this.controls = [...figure.querySelectorAll(".live-control")].map((row) => new Control(row));
      for (const control of this.controls) {
        control.input.addEventListener("input", () => this.moved(control));
        if (control.playButton) this.offerToPlay(control);
      }
      for (const type of ["pointerenter", "focusin"]) {
        figure.addEventListener(type, () => this.load());
      }
      watch(figure, NEAR, (isNear) => {
        if (isNear) this.loadSoon();
      });
    }

    loadSoon() {
      const bytes = Number(this.figure.dataset.bytes);
      if (bytes > bytesToSpare) {
        readerActs.then(() => this.load());
      } else if (!this.loading) {
        bytesToSpare -= bytes;
        this.load();
      }
    }

    load() {
      this.loading ??= Promise.all([loadFrames(this.figure.dataset.frames), this.still.decode()])
        .then(([frames]) => this.start(frames))
        .catch(() => {
          this.loading = null;
          this.status.textContent = "The frames did not load. Try again, or reload the page.";
        });
      return this.loading;
    }

    start(frames) {
      this.frames = frames;
      this.canvas = document.createElement("canvas");
      this.canvas.width = this.still.naturalWidth;
      this.canvas.height = this.still.naturalHeight;
      this.canvas.setAttribute("aria-hidden", "true");
      this.canvas.getContext("2d").drawImage(this.still, 0, 0);
      this.still.after(this.canvas);
      this.status.textContent = "";
      this.figure.dataset.frame = this.frameNumber();
    }

    /** In the order in which `frames.py` draws them: the last control changes fastest. */
    frameNumber() {
      return this.controls.reduce((sum, each) => sum * each.texts.length + each.position, 0);
    }

    /** A control stays where it is until the frames are here, so it never belies the picture. */
    moved(control) {
      if (this.frames) {
        control.describe();
        this.paint();
      } else {
        control.input.value = control.shown;
        this.status.textContent = "Loading…";
        this.load();
      }
    }

    /** One frame is decoded at a time, and the picture changes together with its values. */
    async paint() {
      if (this.isPainting) return;
      this.isPainting = true;
      try {
        while (Number(this.figure.dataset.frame) !== this.frameNumber()) {
          const number = this.frameNumber();
          const positions = this.controls.map((control) => control.position);
          const frame = await decode(this.frames[number]);
          const context = this.canvas.getContext("2d");
          context.drawImage(this.still, 0, 0);
          context.drawImage(frame, 0, 0);
          frame.close();
          this.controls.forEach((control, i) => control.say(positions[i]));
          this.figure.dataset.frame = number;
        }
      } finally {
        this.isPainting = false;
      }
    }

    offerToPlay(control) {
      let timer = null;
      const pause = () => {
        clearInterval(timer);
        timer = null;
        control.playButton.textContent = "Play";
      };
      const step = () => {
        if (!this.frames) return;
        control.input.value = control.isAtEnd ? 0 : control.position + 1;
        this.moved(control);
        if (control.isAtEnd) pause();
      };
      const play = () => {
        if (!this.frames) this.moved(control);
        control.playButton.textContent = "Pause";
        timer = setInterval(step, PLAY_MS);
        step();
      };
      pause();
      control.playButton.addEventListener("click", () => (timer ? pause() : play()));
      control.input.addEventListener("input", pause);
      watch(this.figure, "0px", (isInView) => {
        if (!isInView) pause();
      });
    }
  }

  /** The figure and its controls move into a dialog that fills the screen. */
  function offerToEnlarge(figure) {
    const body = figure.querySelector(".live-body");
    const pane = figure.querySelector(".live-window");
    const button = figure.querySelector(".live-enlarge");
    const dialog = document.createElement("dialog");
    dialog.setAttribute("aria-label", "The figure, enlarged");
    figure.append(dialog);
    button.textContent = "Enlarge";

    function open() {
      figure.style.height = `${figure.offsetHeight}px`; // the page behind keeps its place
      dialog.append(body);
      pane.tabIndex = 0; // it may scroll sideways
      button.textContent = "Close";
      dialog.showModal();
    }

    button.addEventListener("click", () => (dialog.open ? dialog.close() : open()));
    pane.addEventListener("click", () => {
      const isOnASlide = figure.closest(".reveal");
      if (!dialog.open && !isOnASlide) open();
    });
    dialog.addEventListener("close", () => {
      figure.prepend(body);
      figure.style.height = "";
      pane.removeAttribute("tabindex");
      button.textContent = "Enlarge";
      button.focus({ preventScroll: true });
    });
  }

  /** On a slide, keys that work a control must not turn the slide, and a clicker's keys must. */
  function shareKeysWithSlides(figure) {
    figure.addEventListener("keydown", (event) => {
      const isOnButton = event.target.matches("button");
      if (figure.querySelector("dialog").open || (isOnButton && event.key === " ")) {
        event.stopPropagation();
      } else if (event.key === "PageDown" || event.key === "PageUp") {
        event.preventDefault();
        event.target.blur();
      } else if (event.key === "Escape") {
        event.stopPropagation();
        event.target.blur();
      } else if (!isOnButton) {
        event.stopPropagation();
      }
    });
  }

  function bringToLife() {
    for (const figure of document.querySelectorAll(".live-figure")) {
      figure.querySelector(".live-controls").hidden = false;
      offerToEnlarge(figure);
      if (figure.dataset.frames) new MovingFigure(figure);
      if (figure.closest(".reveal")) shareKeysWithSlides(figure);
    }
  }

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", bringToLife);
  else bringToLife();
})();
