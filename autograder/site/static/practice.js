// The practice quiz and the recall cards. Without this script both are plain fold-outs.
(() => {
  "use strict";

  /** One question. As in the notebook, it is settled once it is right or out of attempts. */
  class Question {
    constructor(box, attempts, changed) {
      this.attempts = attempts;
      this.options = [...box.querySelectorAll(".quiz-option")];
      this.whys = [...box.querySelectorAll(".quiz-why")];
      this.response = box.querySelector(".quiz-response");
      this.key = this.options.findIndex((option) => "correct" in option.dataset);
      box.querySelector("details").remove();
      this.options.forEach((option, i) => {
        option.addEventListener("click", () => {
          this.choose(i);
          changed();
        });
      });
      box.addEventListener("keydown", (event) => this.typed(event));
      this.restart();
    }

    get isSolved() {
      return this.tried.includes(this.key);
    }

    get isSettled() {
      return this.isSolved || this.tried.length === this.attempts;
    }

    restart() {
      this.tried = [];
      this.draw();
    }

    choose(option) {
      if (this.isSettled || this.tried.includes(option)) return;
      this.tried.unshift(option);
      this.draw();
    }

    typed(event) {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      const option = this.options.find((each) => each.dataset.letter === event.key.toLowerCase());
      option?.focus();
      option?.click();
    }

    verdict() {
      if (this.isSolved) return "✓ Right.";
      if (!this.isSettled) return "✗ Not right. Try once more.";
      return `✗ Not right. The answer is ${this.options[this.key].dataset.letter}.`;
    }

    draw() {
      this.options.forEach((option, i) => {
        const isTried = this.tried.includes(i);
        // Not `disabled`, which would take the keyboard's focus away.
        option.setAttribute("aria-disabled", this.isSettled || isTried);
        option.classList.toggle("is-right", this.isSettled && i === this.key);
        option.classList.toggle("is-wrong", isTried && i !== this.key);
      });
      this.response.replaceChildren();
      if (this.tried.length === 0) return;
      const verdict = document.createElement("p");
      verdict.className = "quiz-verdict";
      verdict.textContent = this.verdict();
      const explained = new Set([...this.tried, ...(this.isSettled ? this.options.keys() : [])]);
      this.response.append(verdict, ...[...explained].map((i) => this.whys[i]));
    }
  }

  /** Show the line under a quiz or a deck. Returns a function that writes in it. */
  function foot(box, restart) {
    const line = box.querySelector(".practice-foot");
    line.hidden = false;
    line.querySelector("button").addEventListener("click", restart);
    return (text) => {
      line.querySelector("span").textContent = text;
    };
  }

  function runQuiz(box) {
    const points = Number(box.dataset.points);
    const questions = [...box.querySelectorAll(".quiz-question")].map(
      (each) => new Question(each, Number(box.dataset.attempts), tally),
    );
    const say = foot(box, () => {
      questions.forEach((question) => question.restart());
      questions[0].options[0].focus();
      tally();
    });

    function tally() {
      const settled = questions.filter((question) => question.isSettled).length;
      const solved = questions.filter((question) => question.isSolved).length;
      const score = `Score ${points * solved} of ${points * questions.length}`;
      say(`${settled} of ${questions.length} answered · ${score}`);
    }

    tally();
  }

  function runCards(box) {
    const MARKS = { right: " ✓ Right", wrong: " ✗ Try it again", "": "" };
    const cards = [...box.querySelectorAll(".recall-card")];
    const say = foot(box, () => {
      cards.forEach((card) => mark(card, ""));
      cards[0].querySelector("summary").focus();
    });

    function mark(card, result) {
      card.open = false;
      card.classList.toggle("is-right", result === "right");
      card.classList.toggle("is-wrong", result === "wrong");
      card.querySelector(".recall-mark").textContent = MARKS[result];
      say(`${box.querySelectorAll(".is-right").length} of ${cards.length} recalled`);
    }

    /** Go round the deck, to the next card that has not been recalled. */
    function goOnFrom(place) {
      const inTurn = [...cards.slice(place + 1), ...cards.slice(0, place + 1)];
      const next = inTurn.find((card) => !card.classList.contains("is-right")) ?? cards[place];
      next.querySelector("summary").focus();
    }

    cards.forEach((card, place) => {
      mark(card, "");
      card.querySelector(".recall-buttons").hidden = false;
      for (const button of card.querySelectorAll(".recall-buttons button")) {
        button.addEventListener("click", () => {
          mark(card, button.value);
          goOnFrom(place);
        });
      }
    });
  }

  function bringToLife() {
    document.querySelectorAll(".quiz").forEach(runQuiz);
    document.querySelectorAll(".recall").forEach(runCards);
  }

  if (document.readyState === "loading") addEventListener("DOMContentLoaded", bringToLife);
  else bringToLife();
})();
