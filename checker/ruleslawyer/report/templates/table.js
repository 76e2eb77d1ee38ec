// One finding's controls: stepping through its line, and playing on from any step.
class Table {
  constructor(finding, game, words, load) {
    const line = JSON.parse(finding.querySelector("script").textContent);
    const figure = finding.querySelector(".board");
    Object.assign(this, { finding, words, load, line, board: figure && new Board(figure, game.maps, words) });
    this.absent = new Set(line.absent);
    this.history = []; // of the reader's own play; empty while the line is stepped through
    this.slider = this.part("input");
    this.slider.addEventListener("input", () => this.step(this.frame));
    const actions = {
      back: () => this.step(this.frame - 1),
      on: () => this.step(this.frame + 1),
      fault: () => this.step(Infinity),
      take: () => this.takeOver(),
      undo: () => this.undo(),
      leave: () => this.leave(),
    };
    for (const [name, action] of Object.entries(actions)) this.part(`[data-do=${name}]`).addEventListener("click", action);
    this.slider.max = line.changes.length + (line.isInAStep ? 1 : 0);
    this.part(".refusal").textContent = line.refusal;
    this.part("[data-do=take]").hidden = Boolean(line.refusal);
    this.part(".controls").hidden = false;
    this.step(Infinity);
    this.board?.centre();
  }

  part(selector) {
    return this.finding.querySelector(selector);
  }

  get frame() {
    return Number(this.slider.value);
  }

  // The position after so many steps. One more is the moment of a fault within the last step.
  position(frame) {
    const values = [...this.line.start];
    for (const [cell, value] of [...this.line.changes, this.line.moment].slice(0, frame).flat()) values[cell] = value;
    return values;
  }

  show(position, before, isTheFault) {
    const last = this.position(this.line.changes.length);
    const isHidden = (cell) => this.absent.has(cell) && !(this.history.length && position[cell] !== last[cell]);
    this.finding.classList.toggle("elsewhere", !isTheFault);
    if (!isTheFault) this.board?.draw(position, before, isHidden);
    this.part(".position p").textContent = this.words.position(position, isHidden).join(" ");
    this.part(".position summary").textContent = `The whole position ${isTheFault ? "at the moment of the fault" : "now"}`;
  }

  step(wanted) {
    const { steps, isInAStep, isPlay } = this.line;
    const frame = Math.max(0, Math.min(wanted, Number(this.slider.max)));
    const [isTheFault, step] = [frame === Number(this.slider.max), steps[frame - 1]];
    this.slider.value = frame;
    let text = isPlay ? "Before the set-up." : "The starting position.";
    if (step) {
      const isBrokenOff = isTheFault && isInAStep;
      const where = `${isBrokenOff ? "During" : "After"} step ${frame} of ${steps.length}${step.when && `, ${step.when}`}`;
      text = isBrokenOff ? `${where}.` : [`${where}: ${step.told}`, ...step.effects].join(" ");
    }
    this.part("output").textContent = isTheFault ? `The moment of the fault. ${text}` : text;
    this.show(this.position(frame), this.position(Math.max(0, frame - 1)), isTheFault);
  }

  async takeOver() {
    try {
      this.machine = await this.load();
    } catch (error) {
      this.part(".refusal").textContent = `This browser cannot run the game (${error.message}). The line can still be stepped through.`;
      return;
    }
    this.from = Math.min(this.frame, this.line.changes.length);
    const position = this.position(this.from);
    const setup = { moves: [{ number: -1, text: "set the game up" }], faults: [] };
    const seen = this.line.isPlay && !this.from ? setup : this.machine.look(position, this.line.settings);
    this.history = []; // the button may have been pressed again while the game loaded
    this.push({ ...seen, position, before: position, log: [] });
  }

  push(state) {
    this.history.push(state);
    this.render();
  }

  undo() {
    this.history.pop();
    if (this.history.length) this.render();
    else this.leave();
  }

  leave() {
    this.history = [];
    this.part(".play").hidden = true;
    this.part(".stepper").hidden = false;
    this.step(this.frame);
    this.part("[data-do=take]").focus();
  }

  // The state after a move has been made with these decisions, as far as they go.
  advanced({ before, log, move, told }, decisions) {
    const { settings } = this.line;
    const made = this.machine.attempt(before, settings, move, decisions);
    const state = { ...made, before, log, move, told, moves: [] };
    if (made.decision) return state;
    const entry = [Words.sentence(told), ...this.words.changes(before, made.position)].join(" ");
    if (made.ending) return { ...state, log: [...log, entry] };
    const seen = this.machine.look(made.position, settings);
    return { ...state, ...seen, faults: [...new Set([...made.faults, ...seen.faults])], log: [...log, entry] };
  }

  decided(state, value) {
    const { pattern, type } = state.decision;
    const told = `${state.told}, ${Words.filled(pattern, [this.words.value(type, value)])}`;
    return this.advanced({ ...state, told }, [...state.taken, value]);
  }

  rolled(state) {
    const { options, weights } = state.decision;
    let left = Math.random() * weights.reduce((sum, weight) => sum + weight);
    return this.decided(state, options.find((_, n) => (left -= weights[n]) < 0 || n === options.length - 1));
  }

  // Up to the next choice or the end of the move. A loop of rolls is broken off now and then.
  allRolled(state) {
    for (let count = 0; count < 200 && state.decision?.weights; count++) state = this.rolled(state);
    return state;
  }

  // What can be done next: a label, and the state that it leads to.
  offers(state) {
    const { decision, moves, position, log } = state;
    if (!decision) {
      const usual = this.history.length === 1 ? this.line.moves[this.from] : null;
      return moves.map(({ number, text }) => [
        text[0].toUpperCase() + text.slice(1) + (number === usual ? " (as in the line)" : ""),
        () => this.advanced({ before: position, log, move: number, told: text }, []),
      ]);
    }
    const { options, weights, type } = decision;
    const total = weights?.reduce((sum, weight) => sum + weight);
    const picks = options.map((value, n) => [
      this.words.value(type, value) + (weights ? ` (${weights[n]} in ${total})` : ""),
      () => this.decided(state, value),
    ]);
    const luck = [["At random", () => this.rolled(state)], ["All at random", () => this.allRolled(state)]];
    return weights ? [...luck, ...picks] : picks;
  }

  render() {
    const state = this.history.at(-1);
    const { decision, ending, faults, log, told } = state;
    const button = ([label, next]) => {
      const made = element("button", { type: "button" }, label);
      made.addEventListener("click", () => this.push(next()));
      return made;
    };
    this.part(".stepper").hidden = true;
    this.part(".play").hidden = false;
    this.part(".log").replaceChildren(...log.map((text) => element("li", {}, text)));
    this.part(".log").scrollTop = this.part(".log").scrollHeight;
    this.part(".faults").replaceChildren(...faults.map((text) => element("li", {}, text)));
    const chooser = decision?.seat ? ` ${Words.sentence(`the choice is for ${decision.seat}`)}` : "";
    this.part(".prompt").textContent = decision
      ? `${Words.sentence(told)} ${decision.question}${chooser}`
      : ending || "Which move is next?";
    this.part(".offers").replaceChildren(...this.offers(state).map(button));
    this.show(state.position, state.before, false);
    this.part(".prompt").focus({ preventScroll: true });
  }
}
