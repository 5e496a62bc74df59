const STEPS_PER_CLASS_PART = 65536;

// One run. It loads each part when that is first needed, and keeps it.
class Run {
  /** @type {Map<string, Promise<any>>} */
  requested = new Map();
  /** @type {Map<string, any>} */
  loaded = new Map();
  /** @type {Set<string>} The parts that a list would have drawn from. */
  missed = new Set();
  /** Called when one of those arrives. */
  onArrival = () => {};

  /** @param {string | undefined} id Unset for the run of a file. */
  static async open(id) {
    const source = id ? liveSource(id) : fileSource();
    /** @type {RunPart} */
    const facts = await source('run');
    // "last" may name another run by the time of the next part.
    return new Run(facts, id ? liveSource(facts.about.run.runId ?? id) : source);
  }

  /** @param {RunPart} facts @param {PartSource} source */
  constructor(facts, source) {
    this.facts = facts;
    this.about = facts.about;
    this.source = source;
  }

  /** @param {string} name @returns {Promise<any>} */
  part(name) {
    const request = this.requested.get(name) ?? this.source(name).then((part) => {
      this.loaded.set(name, part);
      return part;
    }, (error) => {
      this.requested.delete(name);
      throw error;
    });
    this.requested.set(name, request);
    return request;
  }

  /**
   * Returns a part if it is here, and otherwise sends for it.
   * @param {string} name
   * @returns {any}
   */
  peek(name) {
    if (!this.loaded.has(name) && !this.missed.has(name)) {
      this.missed.add(name);
      track(this.part(name).finally(() => this.missed.delete(name)).then(() => this.onArrival()));
    }
    return this.loaded.get(name);
  }

  /** @param {string} kind @param {number} index */
  partName(kind, index) {
    return `${kind}/${Math.floor(index / this.facts.partSize)}`;
  }

  /** @param {string} kind @param {number} index */
  async entry(kind, index) {
    return (await this.part(this.partName(kind, index)))[index % this.facts.partSize];
  }

  /** @param {string} kind @param {number} index */
  peekEntry(kind, index) {
    return this.peek(this.partName(kind, index))?.[index % this.facts.partSize];
  }

  /** @param {number} id @returns {Promise<Op>} */
  async op(id) {
    const op = await this.entry('ops', id);
    if (!op) throw new Error(`This run has no op ${id}.`);
    return op;
  }

  /** @param {number} index @returns {Promise<GraphNode>} */
  node(index) {
    return this.entry('nodes', index);
  }

  /** @param {number} number @returns {Promise<Step>} */
  step(number) {
    return this.entry('steps', number - 1);
  }

  /** @param {number} number @returns {Promise<string | null>} */
  diff(number) {
    return this.entry('diffs', number - 1);
  }

  /** @param {number} id @returns {Promise<Attempt[]>} */
  async attempts(id) {
    return (await this.part(this.partName('attempts', id)))[id] ?? [];
  }

  /**
   * The module after a step.
   * @param {number} step
   * @returns {Promise<IrPart>}
   */
  ir(step) {
    return this.largePart(`ir/${step}`);
  }

  /** @param {number} index @returns {Promise<PassPart>} */
  passIr(index) {
    return this.largePart(`passes/${index}`);
  }

  /** @param {string} name */
  largePart(name) {
    // Each is as large as the module, so only the last few stay.
    for (const old of [...this.loaded.keys()].filter((each) => /^(ir|passes)\//.test(each)).slice(0, -4)) {
      this.loaded.delete(old);
      this.requested.delete(old);
    }
    return this.part(name);
  }

  /** @param {number} number */
  async classOf(number) {
    const part = await this.part(`classes/${Math.floor((number - 1) / STEPS_PER_CLASS_PART)}`);
    return this.facts.classes[part[(number - 1) % STEPS_PER_CLASS_PART]];
  }

  /**
   * Returns the numbers of the steps whose class passes.
   * @param {(sort: StepClass) => boolean} passes
   */
  async stepsOf(passes) {
    const wanted = this.facts.classes.map(passes);
    /** @type {number[]} */
    const steps = [];
    for (let first = 0; first < this.facts.steps && wanted.includes(true); first += STEPS_PER_CLASS_PART) {
      /** @type {number[]} */
      const part = await this.part(`classes/${first / STEPS_PER_CLASS_PART}`);
      part.forEach((sort, index) => wanted[sort] && steps.push(first + index + 1));
    }
    return steps;
  }

  /**
   * Returns the index of a step's pass in the timeline.
   * @param {number} number
   */
  async passOf(number) {
    return this.facts.classes[(await this.step(number)).class].passIndex;
  }

  /**
   * Returns the line of the input that a location means, or 0. An input with locations of its own has them in its ops.
   * @param {SourceLocation} location
   */
  async inputLineOf(location) {
    if (location.file === this.about.run.inputName) return location.line;
    const wanted = location.file ? `${location.file}:${location.line}:${location.column}` :
      /"(?:[^"\\]|\\.)*"/.exec(formatLocation(location))?.[0];
    for (let id = 0; wanted && id < this.facts.inputOps; ++id) {
      /** @type {Op | null} */
      const op = await this.entry('ops', id);
      if (op?.input?.line && ` ${op.at} `.replaceAll(', ', ' ').includes(` ${wanted} `)) return op.input.line;
    }
    return 0;
  }
}
