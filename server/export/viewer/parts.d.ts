// The parts of a run, as the server writes them. A "word" is an enum's value in lower case with dashes, such as
// "left-dead". A "ref" is 2N for input op N, and 2N + 1 for node N of the origin graph.

type Side = 'input' | 'output';

/** The part `run`. */
interface RunPart {
  about: GetRunResponse;
  /** How many ops, nodes, steps or lines one part holds. */
  partSize: number;
  ops: number;
  inputOps: number;
  steps: number;
  nodes: number;
  inputLines: number;
  outputLines: number;
  classes: StepClass[];
  passes: Pass[];
}

/** A distinct sort of step. The parts `classes/K` give each step's, so that a filter need not load the steps. */
interface StepClass {
  kind: string;
  name: string;
  op: string;
  pass: string;
  passIndex: number;
  mark: '' | 'failed' | 'rolled-back';
  verdict: string;
  steps: number;
}

/** A pass of the pipeline that took steps. `anchor` names the ops that it ran on, if that is known. */
interface Pass {
  name: string;
  anchor: string;
}

/** An entry of `steps/K`. */
interface Step {
  class: number;
  iteration: number;
  root: number;
  created: number[];
  modified: number[];
  replaced: number[];
  erased: number[];
  check?: Check;
}

interface Position {
  line: number;
  column: number;
  implicit: boolean;
}

/** What follows from an input op or a node: the nodes that have it as a parent, and the ops that have it as head. */
interface Successors {
  children: number[];
  heads: number[];
}

/** An entry of `ops/K`. */
interface Op extends Successors {
  name: string;
  at: string;
  input?: Position;
  output?: Position;
  head: number;
  createdBy: number;
  erasedBy: number;
  survives: boolean;
  lostLocation: boolean;
  fate: string;
}

interface Origin {
  op: number;
  step: number;
  reason: string;
  inferred: boolean;
}

/** An entry of `nodes/K`. `reasons` and `inferred` have an entry for each parent. */
interface GraphNode extends Successors {
  step: number;
  parents: number[];
  reasons: string[];
  inferred: boolean[];
  first: Origin;
}

/** The parts `input/K` and `output/K`. A span's op owns the text up to the next span; -1 is no op. */
interface TextPart {
  lines: string[];
  cut: number[];
  spans: [line: number, offset: number, op: number, mark: string][];
}

/** The parts `ir/STEP`. */
interface IrPart {
  text: string;
  cut: boolean;
}

/** The parts `passes/INDEX`, with each op on which the pass took a step. */
interface PassPart {
  runs: {before: string, after: string}[];
  cut: boolean;
}

/** An entry of `attempts/K`, which has a list of them for each input op's id. */
interface Attempt {
  pass: string;
  pattern: string;
  result: string;
  reason: string;
  count: number;
  step: number;
}

/** Gives the part of this name. */
type PartSource = (name: string) => Promise<any>;
