// Runs the game's WebAssembly module. It keeps nothing between calls, so all findings share one.
class Machine {
  static ROUNDS = 100000;
  static FORMATS = { B: "Uint8", b: "Int8", h: "Int16", i: "Int32", q: "BigInt64" };

  static async load(module, words) {
    const packed = new Blob([Uint8Array.from(atob(module.code), (letter) => letter.charCodeAt(0))]);
    const code = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
    const script = Math.ceil(module.end / 16) * 16;
    const heap = script + 8 * module.scriptRoom;
    const memory = new WebAssembly.Memory({ initial: Math.floor(heap / 65536) + 1 });
    const { instance } = await WebAssembly.instantiate(code, { machine: { memory } });
    const machine = Object.assign(new Machine(), { module, words, memory, script, rules: instance.exports });
    machine.rules.start();
    machine.set({ heap, script, mode: module.pausing });
    return machine;
  }

  read(address, letter = "q") {
    return Number(new DataView(this.memory.buffer)[`get${Machine.FORMATS[letter]}`](address, true));
  }

  write(address, value, letter = "q") {
    const number = letter === "q" ? BigInt(value) : value;
    new DataView(this.memory.buffer)[`set${Machine.FORMATS[letter]}`](address, number, true);
  }

  get(register) {
    return this.read(this.module.registers[register]);
  }

  set(values) {
    for (const [register, value] of Object.entries(values)) this.write(this.module.registers[register], value);
  }

  list(register, count) {
    return Array.from({ length: this.get(count) }, (_, n) => this.read(this.get(register) + 8 * n));
  }

  decoded(code) {
    return code === this.module.none ? null : code;
  }

  stand(position, settings) {
    const values = [...position, ...settings];
    this.module.cells.forEach(([address, letter], n) => this.write(address, values[n] ?? this.module.none, letter));
    new Uint8Array(this.memory.buffer, this.get("marks"), 8 * this.get("mark_words")).fill(0);
    this.set({ epoch: this.get("epoch") + 1, stop: 0, clash_count: 0, rounds: Machine.ROUNDS });
  }

  position() {
    return this.module.cells.slice(0, this.words.cells.length).map(([address, letter, isOptional]) => {
      const code = this.read(address, letter);
      return isOptional ? this.decoded(code) : code;
    });
  }

  faults() {
    const met = this.module.faults.filter(([mark]) => this.read(this.get("marks") + mark, "B"));
    return [...new Set(met.map(([, text]) => text))];
  }

  // Asking about a seat is no part of play, so a fault in it only leaves the answer open.
  asked(question, argument) {
    const answer = Number(this.rules[question](BigInt(argument)));
    const hasStopped = this.get("stop");
    this.set({ stop: 0 });
    return hasStopped ? null : this.decoded(answer);
  }

  // All that happens at a position: the claims, then the endings, then the moves that are open.
  look(position, settings) {
    const { statuses, seats } = this.module;
    this.stand(position, settings);
    this.rules.check_claims();
    const status = Number(this.rules.status());
    this.set({ move_count: 0 });
    if (status === statuses.playing && !this.get("stop")) this.rules.list_moves(-1n);
    if (this.get("stop")) return { moves: [], faults: this.faults(), ending: "The page cannot work this position out." };
    const [numbers, faults] = [this.list("moves", "move_count"), this.faults()];
    const moves = numbers.sort((a, b) => a - b).map((number) => ({ number, text: this.move(number) }));
    if (status === statuses.playing) return { moves, faults, ending: moves.length ? "" : "No move is open." };
    if (status === statuses.won && seats) {
      const winners = Object.keys(seats).filter((seat) => this.asked("has_won", seat)).map((seat) => seats[seat]);
      return { moves, faults, ending: `The game is ${winners.length ? `won by ${winners.join(" and ")}` : "drawn"}.` };
    }
    const endings = { [statuses.won]: "The game is won.", [statuses.lost]: "The game is lost." };
    return { moves, faults, ending: endings[status] ?? "Play stops at a fault." };
  }

  move(number) {
    const size = 2 ** this.module.actionShift;
    const { pattern, types } = this.module.actions[Math.floor(number / size)];
    const words = [];
    let place = number % size;
    for (const type of [...types].reverse()) {
      const count = this.words.types[type].size;
      words.unshift(this.words.value(type, this.words.member(type, place % count)));
      place = Math.floor(place / count);
    }
    const [text, seat] = [Words.filled(pattern, words), this.module.seats?.[this.asked("owner", number)]];
    return seat && !text.includes(seat) ? `${seat}: ${text}` : text;
  }

  // Makes the move from its beginning, as far as these decisions take it.
  attempt(before, settings, move, decisions) {
    const { stops, none, seats, mover } = this.module;
    this.stand(before, settings);
    decisions.forEach((value, n) => this.write(this.script + 8 * n, value ?? none));
    this.set({ script_length: decisions.length, taken_count: 0, saved: 0, resuming: 0 });
    let stop = Number(this.rules.make(BigInt(move)));
    while (stop === stops.paused && !this.get("option_count")) {
      this.set({ resuming: 1 }); // it also pauses at each round of a loop
      stop = Number(this.rules.make(BigInt(move)));
    }
    const taken = this.list("taken", "taken_count").map((code) => this.decoded(code));
    const made = { position: this.position(), faults: this.faults(), taken };
    if (stop === stops.running) return made;
    if (stop !== stops.paused) {
      const endings = {
        [stops.fault]: "Play stops at a fault.",
        [stops.excluded]: "The transcription assumes that this does not happen.",
      };
      return { ...made, ending: endings[stop] ?? "The page cannot work this move out." };
    }
    const options = this.list("options", "option_count").map((code) => this.decoded(code));
    const weights = this.get("weights") ? this.list("weights", "option_count") : null;
    const seat = weights ? null : seats?.[made.position[mover]];
    return { ...made, decision: { ...this.module.decisions[this.get("asking")], options, weights, seat } };
  }
}
